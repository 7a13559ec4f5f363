"use strict";
// This script adds sorting and filtering to the tables. They can be read without it.

const FILTERED_FROM = 9; // A table with at least this many rows gets a filter.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Return the value by which a table cell sorts: its text in a column of words, and otherwise its first number.
// A cell without such a value gets null, and goes last in either direction.
function sortKey(cell, holdsWords) {
  const text = cell.textContent.trim();
  if (holdsWords) return text === "-" ? null : text;
  const number = /^[^\w<>+-]*[<>]?([-+]?\d[\d,]*\.?\d*)/.exec(text);
  return number && Number(number[1].replaceAll(",", ""));
}

function makeSortable(table) {
  const headings = [...table.tHead.rows[0].cells], body = table.tBodies[0], rows = [...body.rows];
  const inOrder = new Intl.Collator(undefined, { numeric: true }).compare;
  headings.forEach((heading, column) => {
    const holdsWords = heading.classList.contains("words");
    const button = element("button", { type: "button" }, ...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const keyed = rows.map((row) => [sortKey(row.cells[column], holdsWords), row]);
      keyed.sort(([a], [b]) =>
        a === null || b === null ? (a === null) - (b === null) : sign * (holdsWords ? inOrder(a, b) : a - b));
      body.append(...keyed.map(([, row]) => row));
    });
  });
}

function makeFilterable(frame, rows) {
  const input = element("input", { type: "search" }), shown = element("span", { className: "note" });
  shown.setAttribute("role", "status");
  input.setAttribute("aria-label", `Filter rows: ${frame.getAttribute("aria-label")}`);
  frame.before(element("p", { className: "filter" }, element("label", {}, "Filter rows ", input), shown));
  const apply = () => {
    const wanted = input.value.trim().toLowerCase();
    for (const row of rows) {
      const words = [...row.querySelectorAll("th, .words")].map((cell) => cell.textContent).join("\n");
      row.hidden = !words.toLowerCase().includes(wanted);
    }
    shown.textContent = wanted && `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  };
  input.addEventListener("input", apply);
  // If a link points at a row that the filter hides, the filter is cleared.
  addEventListener("hashchange", () => {
    const target = frame.querySelector("tr:target");
    if (!target?.hidden) return;
    input.value = "";
    apply();
    target.scrollIntoView();
  });
}

for (const frame of document.querySelectorAll(".list")) {
  const table = frame.querySelector("table"), rows = [...table.tBodies[0].rows];
  if (rows.length > 1) makeSortable(table);
  if (rows.length >= (frame.classList.contains("filtered") ? 2 : FILTERED_FROM)) makeFilterable(frame, rows);
}

addEventListener("beforeprint", () => document.querySelectorAll("#suites details").forEach((each) => (each.open = true)));
