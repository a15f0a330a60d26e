// Sorting a table by a click on a heading. Cells with data-value sort as numbers, and missing ones go last.
"use strict";

function makeSortable(table) {
  const headings = [...table.tHead.querySelectorAll("th")];
  headings.forEach((heading, column) => {
    heading.append(element("button", {}, ...heading.childNodes));
    heading.addEventListener("click", () => {
      const reversed = { ascending: "descending", descending: "ascending" }[heading.getAttribute("aria-sort")];
      const order = reversed ?? heading.dataset.first ?? "ascending";
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", order);
      const body = table.tBodies[0];
      const sign = order === "ascending" ? 1 : -1;
      body.append(...[...body.rows].sort((a, b) => compareCells(a.cells[column], b.cells[column], sign)));
    });
  });
}

function compareCells(a, b, sign) {
  const [x, y] = [a.dataset.value, b.dataset.value];
  if (x === undefined) return sign * a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
  return x === "" || y === "" ? (x === "") - (y === "") : sign * (x - y);
}

document.querySelectorAll("table.sortable").forEach(makeSortable);
