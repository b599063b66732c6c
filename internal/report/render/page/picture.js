"use strict";

function shape(parent, tag, attributes, text) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  if (text !== undefined) node.textContent = text;
  parent?.append(node);
  return node;
}

// drawPicture returns an SVG of rows on the left joined to what they rest on,
// or null if none rests on anything. Choosing a box calls choose(label, rows).
function drawPicture(rows, supports, choose) {
  const mostBoxes = 10, width = 1100, boxWidth = 400, boxHeight = 26, pitch = 34, mostLetters = 38;
  const nouns = { hole: "holes", refused: "refused axioms", admitted: "admitted axioms" }; // gravest first

  // fold keeps the largest boxes of each state and merges its others into one, so that the picture stays readable.
  const fold = (all, prefix) => Object.keys(nouns).flatMap(state => {
    const boxes = all.filter(box => box.state === state).sort((a, b) => b.rows.length - a.rows.length);
    if (boxes.length <= mostBoxes) return boxes;
    const rest = boxes.splice(mostBoxes - 1);
    const union = key => [...new Set(rest.flatMap(box => box[key]))];
    return [...boxes, { label: `${rest.length} more ${prefix}${nouns[state]}`, state, rows: union("rows"), supports: union("supports") }];
  });

  const ends = supports.map((support, i) => ({ label: support.name, state: support.state, rows: [], supports: [i] }));
  const groups = new Map();
  for (const row of rows) {
    if (!row.supports) continue;
    const key = [...row.supports].sort().join();
    if (!groups.has(key)) {
      const state = Object.keys(nouns).find(state => row.supports.some(i => supports[i].state === state));
      groups.set(key, { state, rows: [], supports: row.supports });
    }
    groups.get(key).rows.push(row);
    for (const i of row.supports) ends[i].rows.push(row);
  }
  if (groups.size === 0) return null;
  for (const group of groups.values()) {
    group.label = group.rows[0].name + (group.rows.length > 1 ? ", …" : "");
  }
  const left = fold([...groups.values()], "groups on "), right = fold(ends, "");

  const height = Math.max(left.length, right.length) * pitch;
  const svg = shape(null, "svg", { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": "What rests on what" });
  for (const column of [left, right]) {
    column.forEach((box, i) => Object.assign(box, { y: (i + 0.5) * height / column.length, edges: [] }));
  }
  for (const from of left) {
    const reached = new Set(from.supports);
    for (const to of right.filter(box => box.supports.some(i => reached.has(i)))) {
      const edge = shape(svg, "path", {
        class: to.state, "stroke-width": 1.5,
        d: `M${boxWidth} ${from.y}C${width / 2} ${from.y} ${width / 2} ${to.y} ${width - boxWidth} ${to.y}`,
      });
      from.edges.push(edge);
      to.edges.push(edge);
    }
  }
  for (const [column, x] of [[left, 1], [right, width - boxWidth]]) {
    for (const box of column) {
      const group = shape(svg, "g", { class: `box ${box.state}`, tabindex: 0, role: "button", transform: `translate(${x} ${box.y})` });
      const letters = [...box.label];
      shape(group, "title", {}, `${box.label} (${box.state})`);
      shape(group, "rect", { y: -boxHeight / 2, width: boxWidth - 1, height: boxHeight, rx: 5 });
      shape(group, "text", { x: 10, y: 4 }, letters.length > mostLetters ? "…" + letters.slice(1 - mostLetters).join("") : box.label);
      shape(group, "text", { x: boxWidth - 10, y: 4, "text-anchor": "end" }, box.rows.length);
      const light = on => () => box.edges.forEach(edge => edge.classList.toggle("lit", on));
      group.onmouseenter = light(true);
      group.onmouseleave = light(false);
      group.onclick = () => choose(box.label, box.rows);
      group.onkeydown = event => event.key === "Enter" && choose(box.label, box.rows);
    }
  }
  return svg;
}
