"""The parts of the HTML pages. Every tag is our own: no markup of a plan or a reply is ever passed on."""
