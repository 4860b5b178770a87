R"js(
"use strict";
// What is typed in the search box: text, a path, or a path with a comparison and a value.

// Null if it is no path. As in `keepsake dump`, * is any one step and ** any number.
function parsePath(text) {
  const step = /\.?(?:\[("(?:[^"\\]|\\.)*")\]|\[([^\]]+)\]|([^.[\]"]+))/y;
  const steps = [];
  while (step.lastIndex < text.length) {
    const found = step.exec(text);
    if (found === null) return null;
    steps.push(found[1] !== undefined ? { name: unquoted(found[1]).toLowerCase() } : stepFor(found[2] ?? found[3]));
  }
  return steps.length > 0 ? steps : null;
}

const stepFor = (name) => ({ name: name.toLowerCase(), anyOne: name === "*", anyNumber: name === "**" });

// Without its quotes and escapes, if it is a JSON string.
function unquoted(text) {
  try {
    return text.startsWith('"') ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

// Whether the way to a place ends in these steps.
function endsIn(steps, last, place) {
  if (last < 0) return true;
  if (steps[last].anyNumber) return endsIn(steps, last - 1, place) || (place.up !== null && endsIn(steps, last, place.up));
  return place.up !== null && (steps[last].anyOne || place.key.toLowerCase() === steps[last].name) && endsIn(steps, last - 1, place.up);
}

// A number, or a BigInt for a long integer; null for anything else. The save has those and infinities as strings.
function numberIn(item) {
  if (typeof item === "number") return item;
  if (typeof item !== "string") return null;
  if (/^-?\d{16,}$/.test(item)) return BigInt(item);
  if (/^NaN(:|$)/.test(item)) return NaN;
  return /^-?Infinity$/.test(item) ? Number(item) : null;
}

const typedNumber = (text) => numberIn(text) ?? (/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text) : null);
const sameNumber = (a, b) => a !== null && b !== null && ((a <= b && a >= b) || (Number.isNaN(a) && Number.isNaN(b)));

function equalTo(text) {
  const number = typedNumber(text);
  const wanted = unquoted(text).toLowerCase();
  const plain = text.replace(/\s/g, "");
  return (item) => {
    if (typeof item === "string") return item.toLowerCase() === wanted || sameNumber(numberIn(item), number);
    if (typeof item === "number") return sameNumber(item, number);
    if (isBranch(item)) return (plain === "[]" || plain === "{}") && Object.keys(item).length === 0;
    return isBytes(item) ? plain.includes(`"${item["@bytes"]}"`) : String(item) === plain;
  };
}

const orders = new Map([["<", (a, b) => a < b], ["<=", (a, b) => a <= b], [">", (a, b) => a > b], [">=", (a, b) => a >= b]]);

// {matches(place)}, or {mistake}.
function parseQuery(text) {
  const parts = /^((?:\["(?:[^"\\]|\\.)*"\]|\[[^\]]*\]|[^<>=![\]"])+?)\s*(<=|>=|==|!=|=|<|>)\s*(.*)$/s.exec(text);
  const field = parts === null ? null : parsePath(parts[1]);
  if (field !== null) {
    const [, , sign, value] = parts;
    if (value === "") return { mistake: `Give a value after ${sign}` };
    const [order, number, equal] = [orders.get(sign), typedNumber(value), equalTo(value)];
    if (order !== undefined && number === null) return { mistake: `${sign} needs a number` };
    const holds = order !== undefined ? (item) => numberIn(item) !== null && order(numberIn(item), number)
      : sign === "!=" ? (item) => !isBranch(item) && !equal(item) : equal;
    return { matches: (place) => endsIn(field, field.length - 1, place) && holds(place.item) };
  }
  const wanted = unquoted(text).toLowerCase();
  const number = typedNumber(text);
  const path = number === null && /[.[]/.test(text) ? parsePath(text) : null;
  const has = wanted.includes("\\u") ? (name) => shown(name).toLowerCase().includes(wanted) : (name) => name.toLowerCase().includes(wanted);
  return {
    matches(place) {
      if (!Array.isArray(place.up.item) && has(place.key)) return true;
      if (path !== null && endsIn(path, path.length - 1, place)) return true;
      if (place.item !== null && typeof place.item === "object") return false;
      return number !== null && typeof place.item === "number" ? sameNumber(place.item, number) : has(String(place.item));
    },
  };
}

// Adds the places at and below `top` that match. Returns how many values it looked at.
function findAll(top, query, found) {
  let seen = 0;
  for (const waiting = [top]; waiting.length > 0; ++seen) {
    const place = waiting.pop();
    if (place.up !== null && query.matches(place)) found.push(place);
    if (!isBranch(place.item)) continue;
    const keys = Object.keys(place.item);
    for (let i = keys.length - 1; i >= 0; --i) waiting.push(placeIn(place, keys[i]));
  }
  return seen;
}
)js"
