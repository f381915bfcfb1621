// The page reads without this. It adds the search and the filter.
"use strict";
const plans = [...document.querySelectorAll(".plans > li")];
const filters = document.querySelector(".filters");

function filter() {
  const words = filters.querySelector("input").value.toLowerCase().split(/\s+/);
  const badge = filters.querySelector("select").value;
  for (const plan of plans) {
    const text = plan.textContent.toLowerCase();
    plan.hidden = !(words.every((word) => text.includes(word)) && (!badge || plan.dataset.badge === badge));
  }
  const shown = plans.filter((plan) => !plan.hidden).length;
  filters.querySelector(".tally").textContent = shown ? `${shown} of ${plans.length} shown` : "No plan matches";
}

if (filters) {
  filters.hidden = false;
  filters.addEventListener("input", filter);
  addEventListener("pageshow", filter); // by then a browser has restored the controls
}
