R"js(
"use strict";
// Values as rows. A branch's rows are made when it opens. A place is {up, key, item}: one value and the way to it.
const rootPlace = { up: null, key: "", item: isBranch(save) ? save : { value: save } };
const placeIn = (up, key) => ({ up, key, item: up.item[key] });

function stepsOf(place, top = rootPlace) {
  const steps = [];
  for (let at = place; at !== top && at.up !== null; at = at.up) steps.unshift(at.key);
  return steps;
}

// As `keepsake dump` prints it.
function pathText(steps) {
  const listed = (i) => summary.isWorld && ((i === 1 && /^(maps|globals)$/.test(steps[0])) || (i === 3 && steps[0] === "maps"));
  return steps.map((step, i) => (!listed(i) && /^[A-Za-z_@][\w@]*$/.test(step) ? (i > 0 ? "." : "") + step : `[${step}]`)).join("");
}

function valueText(item) {
  if (isBytes(item)) return `${counted(item["@bytes"].length / 2)} bytes: ${item["@bytes"].slice(0, 64)}`;
  return Object.is(item, -0) ? "-0" : JSON.stringify(item);
}

function hint(item) {
  const keys = Object.keys(item);
  if (Array.isArray(item)) return `[${counted(keys.length)}]`;
  const kind = item["@problem"] ?? item["@class"] ?? item["@type"] ?? item["@state"];
  if (typeof kind === "string") return kind.slice(0, 100);
  return keys.length <= 4 && !keys.some((key) => isBranch(item[key])) ? JSON.stringify(item).slice(0, 100) : `{${counted(keys.length)}}`;
}

function isDoubtful(place) {
  const steps = stepsOf(place);
  if (/^@(slot|meta)$/.test(steps[0]) && summary.facts[0][1].startsWith("slot")) return false; // they have their own checksum
  for (let at = place; at !== null; at = at.up) if (isBranch(at.item) && Object.hasOwn(at.item, "@problem")) return true;
  return summary.doubtful.some((path) => path.every((step, i) => step === steps[i]));
}

function addValue(row, place, name) {
  element(row, "bdi", name);
  row.append(isBranch(place.item) ? " " : " = ");
  const text = isBranch(place.item) ? element(row, "bdi", hint(place.item), "faint") : element(row, "bdi", valueText(place.item), "value");
  if (isDoubtful(place)) text.classList.add("doubtful");
}

// `wanted` is the way to a row to open and mark, or null.
function addRow(parent, place, wanted = null) {
  const row = isBranch(place.item) ? element(element(parent, "details"), "summary") : element(parent, "div", "", "leaf");
  addValue(row, place, place.key);
  if (wanted?.length === 0) row.classList.add("wanted");
  if (!isBranch(place.item)) return;
  const fill = () => addRows(element(row.parentNode, "div"), place, wanted ?? []);
  if (wanted === null) return row.parentNode.addEventListener("toggle", fill, { once: true });
  row.parentNode.open = true;
  fill();
}

function addRows(parent, place, wanted = []) {
  const keys = Object.keys(place.item);
  // A wanted row beyond the first page comes first.
  if (keys.indexOf(wanted[0]) >= pageSize) keys.unshift(...keys.splice(keys.indexOf(wanted[0]), 1));
  addPages(parent, keys.length, (i) => addRow(parent, placeIn(place, keys[i]), keys[i] === wanted[0] ? wanted.slice(1) : null));
}

addRows(byId("tree"), rootPlace);
)js"
