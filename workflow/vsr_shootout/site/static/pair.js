// Any two methods, metric by metric.
"use strict";

{
  const selects = [byId("pair-a"), byId("pair-b")];

  /** Per-clip differences and the interval of their mean, turned so that right is better for A. */
  const strip = (column, pair, margin) => {
    const { method_a: a, method_b: b } = pair;
    const deltas = RESULTS.clips
      .filter((clip) => clipValue(clip, column, a) !== null && clipValue(clip, column, b) !== null)
      .map((clip) => ({ clip, delta: clipValue(clip, column, a) - clipValue(clip, column, b) }));
    const reach = Math.max(margin, ...deltas.map(({ delta }) => Math.abs(delta))) || 1;
    const sign = column.higher_is_better ? 1 : -1;
    const at = (delta) => 50 + (48 * sign * delta) / reach;
    const span = (className, from, to) =>
      element("span", { className, style: `left: ${Math.min(at(from), at(to))}%; width: ${Math.abs(at(to) - at(from))}%` });
    const dot = ({ clip, delta }, place) => {
      const colour = delta ? METHODS.get(sign * delta > 0 ? a : b).colour : "var(--muted)";
      const height = 15 + 70 * ((place * 0.618) % 1); // the golden ratio spreads the dots evenly
      return element("a", {
        className: "dot",
        href: viewerAddress({ clip: clip.name, a, b }),
        title: `${clip.name}: ${signed(delta, column.decimals)}`,
        tabIndex: -1,
        style: `left: ${at(delta)}%; top: ${height}%; --colour: ${colour}`,
      });
    };
    return element(
      "div",
      { className: "strip" },
      margin > 0 && span("margin", -margin, margin),
      element("span", { className: "zero" }),
      deltas.map(dot),
      pair.ci_low !== null && span("interval", pair.ci_low, pair.ci_high),
      pair.mean_delta !== null && element("span", { className: "mean", style: `left: ${at(pair.mean_delta)}%` }),
    );
  };

  const row = (pair) => {
    const column = COLUMNS.get(pair.metric);
    const delta = (value) => signed(value, column.decimals);
    const margin = pair.metric === RESULTS.decision?.metric ? RESULTS.decision.margin : 0;
    const favoursA = pair.mean_delta > 0 === column.higher_is_better;
    const favoured = METHODS.get(favoursA ? pair.method_a : pair.method_b);
    return element(
      "tr",
      { className: pair.significant ? "significant" : "" },
      element("th", {}, column.heading),
      element("td", {}, strip(column, pair, margin)),
      numberCell(pair.mean_delta, delta(pair.mean_delta)),
      numberCell(pair.ci_low, pair.ci_low === null ? fixed(null) : `[${delta(pair.ci_low)}, ${delta(pair.ci_high)}]`),
      numberCell(pair.median_delta, delta(pair.median_delta)),
      numberCell(pair.wins, `${pair.wins} / ${pair.ties} / ${pair.losses}`),
      numberCell(pair.p_holm, pair.p_holm !== null && pair.p_holm < 0.001 ? "< 0.001" : fixed(pair.p_holm, 3)),
      element("td", {}, pair.significant && [marker(favoured), t(favoursA ? "pair.favours_a" : "pair.favours_b")]),
    );
  };

  let shown = [];
  const show = (a, b) => {
    shown = [selects[0].value, selects[1].value] = [a, b];
    const ofPair = RESULTS.pairs.filter((pair) => pair.method_a === a && pair.method_b === b);
    const pairs = new Map(ofPair.map((pair) => [pair.metric, pair]));
    byId("pair-table").tBodies[0].replaceChildren(...RESULTS.columns.map((column) => row(pairs.get(column.name))));
    byId("pair-viewer").href = byId("open-viewer").href = viewerAddress({ a, b });
    const verdict = RESULTS.verdicts.find((each) => each.a === a && each.b === b)?.verdict;
    if (verdict) {
      const facts = { a, b, metric: PRIMARY.heading, margin: RESULTS.decision.margin, n: pairs.get(PRIMARY.name).n };
      const chip = element("span", { className: `chip ${verdict}` }, t(`verdicts.${verdict}`));
      byId("pair-verdict").replaceChildren(t("pair.verdict", facts), " ", chip);
    }
  };
  const swap = () => show(shown[1], shown[0]);

  for (const select of selects) {
    fillSelect(select, RESULTS.methods.map(({ name }) => [name, name]));
    select.addEventListener("change", () => {
      const [a, b] = selects.map(({ value }) => value);
      if (a === b) swap();
      else show(a, b);
    });
  }
  byId("pair-swap").addEventListener("click", swap);
  show(...new Set([...PRIMARY.ranked, ...METHODS.keys()]));
}
