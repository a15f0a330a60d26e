// How numbers are written; numbers.py does the same for the tables made at build time.
"use strict";

const fixed = (value, decimals) => (value === null ? "–" : value.toFixed(decimals));

/** A difference. One that is not zero never reads as zero. */
function signed(value, decimals) {
  if (!value) return fixed(value, decimals);
  const digits = Number(value.toFixed(decimals)) ? value.toFixed(decimals) : value.toExponential(1);
  return value > 0 ? `+${digits}` : digits;
}

function numberCell(value, content) {
  const cell = element("td", { className: "number" }, content);
  cell.dataset.value = value ?? "";
  return cell;
}
