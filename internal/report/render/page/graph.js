
// depthsOf gives each node one more than the deepest that it uses. Those on a cycle, or above one, come last.
function depthsOf(nodes) {
  const users = nodes.map(() => []), waiting = nodes.map(() => 0), depths = nodes.map(() => 0);
  nodes.forEach((node, i) => node.uses?.forEach(used => used !== i && (users[used].push(i), waiting[i]++)));
  const ready = [...nodes.keys()].filter(i => waiting[i] === 0);
  for (const i of ready) {
    for (const user of users[i]) {
      depths[user] = Math.max(depths[user], depths[i] + 1);
      if (--waiting[user] === 0) ready.push(user);
    }
  }
  return { users, depths: depths.map((depth, i) => waiting[i] > 0 ? nodes.length : depth) };
}

// drawGraph returns an SVG of a blueprint's nodes, each below those that it uses. Choosing one calls choose(label, nodes).
// A large graph has squares in the place of labels, and shows only the edges of the node under the pointer.
function drawGraph(nodes, choose) {
  const width = 1100, mostLabelled = 300, mostBands = 150, mostLetters = 19, labelled = nodes.length <= mostLabelled;
  const [boxWidth, boxHeight, across, down] = labelled ? [148, 22, 157, 40] : [9, 9, 11, 11];
  const { users, depths } = depthsOf(nodes), perLine = Math.floor(width / across), at = [];
  const byDepth = [...nodes.keys()].sort((a, b) => depths[a] - depths[b]), bands = [...Map.groupBy(byDepth, i => depths[i]).values()];
  const centreOfUses = i => (nodes[i].uses ?? []).reduce((sum, used, _, all) => sum + (at[used]?.x ?? width / 2) / all.length, 0);
  let y = boxHeight;
  for (const band of bands.length > mostBands ? [byDepth] : bands) {
    for (let first = 0; first < band.length; first += perLine, y += down) {
      const line = band.slice(first, first + perLine);
      if (labelled) line.sort((a, b) => centreOfUses(a) - centreOfUses(b));
      line.forEach((i, place) => at[i] = { x: (width + (2 * place + 1 - line.length) * across) / 2, y });
    }
    y += down / 4;
  }
  const edge = (from, to) => `M${at[from].x} ${at[from].y + boxHeight / 2}L${at[to].x} ${at[to].y - boxHeight / 2}`;
  const edgesTo = i => (nodes[i].uses ?? []).map(used => edge(used, i)).join("");
  const svg = shape(null, "svg", { class: "graph", viewBox: `0 0 ${width} ${y}`, role: "group", "aria-label": "The blueprint's graph" });
  if (labelled) shape(svg, "path", { d: nodes.map((_, i) => edgesTo(i)).join("") });
  const indexOf = new Map(nodes.map((node, i) => {
    const box = shape(svg, "rect", { class: node.verdict, x: at[i].x - boxWidth / 2, y: at[i].y - boxHeight / 2, width: boxWidth, height: boxHeight, rx: labelled ? 5 : 1 });
    if (labelled) {
      const letters = [...inOrder(node.name)];
      shape(svg, "text", { class: node.verdict, x: at[i].x, y: at[i].y + 4 }, letters.length > mostLetters ? letters.slice(0, mostLetters - 1).join("") + "…" : letters.join(""));
    }
    return [box, i];
  }));
  const lit = shape(svg, "path", { class: "lit" });
  svg.onmouseover = ({ target }) => {
    const i = indexOf.get(target);
    if (i !== undefined && !target.firstChild) shape(target, "title", {}, `${inOrder(nodes[i].name)} (${nodes[i].verdict})`);
    lit.setAttribute("d", i === undefined ? "" : edgesTo(i) + users[i].map(user => edge(i, user)).join(""));
  };
  svg.onclick = ({ target }) => {
    const node = nodes[indexOf.get(target)];
    if (node) choose(inOrder(node.name), [node, ...(node.uses ?? []).map(used => nodes[used])]);
  };
  return svg;
}
