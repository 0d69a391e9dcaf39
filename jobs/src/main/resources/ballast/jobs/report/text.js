"use strict";

function formatNumber(value, digits = 4) {
  if (value === null || value === undefined) return "";
  if (Number.isInteger(value) && Math.abs(value) < 1e9) return String(value);
  const size = Math.abs(value);
  return size >= 1e-4 && size < 1e6
    ? String(Number(value.toPrecision(digits)))
    : value.toExponential(digits - 1).replace(/\.?0+e/, "e");
}

/** An epsilon is never shown smaller than it is, so it is rounded up to the digits that the page prints. */
function roundedUp(epsilon) {
  const unit = 10 ** (Math.floor(Math.log10(epsilon)) - 4);
  return epsilon > 0 ? Number((Math.ceil(epsilon / unit) * unit).toPrecision(5)) : epsilon;
}

function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  if (className) element.className = className;
  return element;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function show(value, digits = 5) {
  return typeof value === "number" ? formatNumber(value, digits) : String(value ?? "");
}

/** A case names its own settings, and "= a / 2" needs no second equals sign. */
function describe(entries) {
  return entries.map(([name, value]) => name === "cases" ? value : `${name}=${show(value).replace(/^=\s*/, "")}`).join(", ");
}

/** Shows `items` a page at a time, with a menu if there is more than one page. */
function addPages(parent, items, size, noun, draw) {
  const menu = items.length > size ? add(add(parent, "p", `Showing ${noun} `, "quiet"), "select") : null;
  const place = add(parent, "div");
  const showFrom = start => {
    place.querySelectorAll(".plot").forEach(plot => echarts.dispose(plot));
    place.replaceChildren();
    draw(place, items.slice(start, start + size));
  };
  for (let start = 0; menu && start < items.length; start += size) {
    add(menu, "option", `${start + 1} to ${Math.min(start + size, items.length)} of ${items.length}`);
  }
  menu?.addEventListener("change", () => showFrom(size * menu.selectedIndex));
  showFrom(0);
}
