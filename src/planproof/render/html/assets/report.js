// The page reads without this. It adds the filters, and opens what a link or a printer needs to see.
"use strict";
const findings = [...document.querySelectorAll(".finding")];
const filters = document.querySelector(".filters");
const selects = [...document.querySelectorAll(".filters select")];

function matches(finding, select) {
  const value = finding.dataset[select.name];
  return !select.value || (select.name === "lens" ? JSON.parse(value) : [value]).includes(select.value);
}

function filter() {
  for (const finding of findings) finding.hidden = !selects.every((select) => matches(finding, select));
  const shown = findings.filter((finding) => !finding.hidden).length;
  filters.querySelector(".tally").textContent = `${shown} of ${findings.length} shown`;
  filters.parentElement.classList.toggle("passages-only", Boolean(filters.querySelector("input:checked")));
}

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  if (target.hidden) {
    for (const select of selects) select.value = "";
    filter();
  }
  for (let node = target; node; node = node.parentElement) if (node.matches("details")) node.open = true;
}

if (filters) {
  filters.hidden = false;
  filters.addEventListener("change", filter);
  filters.querySelector("button").addEventListener("click", ({ target }) => {
    const opening = target.textContent === "Open all";
    for (const finding of findings) finding.open = opening;
    target.textContent = opening ? "Close all" : "Open all";
  });
  addEventListener("pageshow", filter); // by then a browser has restored the controls
}

document.addEventListener("click", ({ target }) => reveal(target.closest("a")?.hash ?? ""));
addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash);

let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  for (const details of folded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of folded) details.open = false;
});
