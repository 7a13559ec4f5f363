"use strict";
// This script adds sorting and filtering to the tables. They can be read without it.

const FILTERED_FROM = 9; // A table with at least this many rows gets a filter.
// This matches a cell's first number, which may follow a mark such as ★ or <.
const FIRST_NUMBER = /^[^\w<>+-]*[<>]?([-+]?\d[\d,]*\.?\d*)/;
const compareWords = new Intl.Collator(undefined, { numeric: true }).compare;

function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

// Return the value by which a table cell sorts: its text in a column of words, and otherwise its first number.
// A cell without such a value gets null.
function sortKey(cell, holdsWords) {
  const text = cell.textContent.trim();
  if (holdsWords) return text === "-" ? null : text;
  const match = FIRST_NUMBER.exec(text);
  if (!match) return null;
  return Number(match[1].replaceAll(",", ""));
}

// Return the rows in the order of the column under a heading. Rows without a value go last in either direction.
function sortedRows(rows, heading, isAscending) {
  const holdsWords = heading.classList.contains("words");
  const keys = new Map(rows.map((row) => [row, sortKey(row.cells[heading.cellIndex], holdsWords)]));

  function compareRows(first, second) {
    const firstKey = keys.get(first);
    const secondKey = keys.get(second);
    const order = holdsWords ? compareWords(firstKey, secondKey) : firstKey - secondKey;
    return isAscending ? order : -order;
  }

  const withValue = rows.filter((row) => keys.get(row) !== null);
  const withoutValue = rows.filter((row) => keys.get(row) === null);
  return [...withValue.sort(compareRows), ...withoutValue];
}

// Tell the player that a table shows other rows than before, or shows them in another order.
function announceNewRows(frame) {
  frame.dispatchEvent(new Event("rowschange"));
}

// Turn each heading into a button that sorts the table. `frame` is the element around the table.
function makeSortable(frame, rows) {
  const headings = frame.querySelectorAll("thead th");

  function sortBy(heading) {
    const isAscending = heading.getAttribute("aria-sort") !== "ascending";
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", isAscending ? "ascending" : "descending");
    frame.querySelector("tbody").append(...sortedRows(rows, heading, isAscending));
    announceNewRows(frame);
  }

  for (const heading of headings) {
    const button = element("button", { type: "button" }, ...heading.childNodes);
    button.addEventListener("click", () => sortBy(heading));
    heading.append(button);
  }
}

// Return the text of a row's columns of words, in lower case. A filter searches this text.
function wordsOf(row) {
  const cells = [...row.querySelectorAll("th, .words")];
  return cells.map((cell) => cell.textContent.toLowerCase()).join("\n");
}

// Put a search box above the table, which hides the rows that do not hold the typed text.
function makeFilterable(frame, rows) {
  const input = element("input", { type: "search" });
  input.setAttribute("aria-label", `Filter rows: ${frame.getAttribute("aria-label")}`);
  const counter = element("span", { className: "note" });
  counter.setAttribute("role", "status");
  frame.before(element("p", { className: "filter" }, element("label", {}, "Filter rows ", input), counter));

  function applyFilter() {
    const wanted = input.value.trim().toLowerCase();
    for (const row of rows) row.hidden = !wordsOf(row).includes(wanted);
    const shown = rows.filter((row) => !row.hidden);
    counter.textContent = wanted ? `${shown.length} of ${rows.length}` : "";
    announceNewRows(frame);
  }

  // If a link points at a row that the filter hides, the filter is cleared.
  function revealLinkedRow() {
    const target = frame.querySelector("tr:target");
    if (!target || !target.hidden) return;
    input.value = "";
    applyFilter();
    target.scrollIntoView();
  }

  input.addEventListener("input", applyFilter);
  addEventListener("hashchange", revealLinkedRow);
}

function openEverySuite() {
  for (const suite of document.querySelectorAll("#suites details")) suite.open = true;
}

for (const frame of document.querySelectorAll(".list")) {
  const rows = [...frame.querySelectorAll("tbody tr")];
  if (rows.length < 2) continue;
  makeSortable(frame, rows);
  if (frame.classList.contains("filtered") || rows.length >= FILTERED_FROM) makeFilterable(frame, rows);
}
addEventListener("beforeprint", openEverySuite);
