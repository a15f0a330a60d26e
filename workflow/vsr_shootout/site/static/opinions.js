// Viewers' scores against a metric.
"use strict";

{
  const [metricSelect, groupSelect] = [byId("opinions-metric"), byId("opinions-group")];

  const show = () => {
    const column = COLUMNS.get(metricSelect.value);
    // Blind votes rate methods, which have their colours; a rated dataset's videos are all alike.
    const series = new Map();
    for (const { group, item, score, values } of RESULTS.opinions) {
      if (groupSelect.value && group !== groupSelect.value) continue;
      const key = RESULTS.rated ? "" : item;
      const look = METHODS.get(key) ?? { colour: "#6699cc", marker: "circle" };
      if (!series.has(key)) series.set(key, { ...look, points: [] });
      const value = values[column.name] ?? null;
      const tip = `${group} · ${item} · ${fixed(value, column.decimals)} · ${fixed(score, 2)}`;
      series.get(key).points.push({ x: value, y: score, tip });
    }
    const axes = { x: { label: column.heading }, y: { label: t("agreement.score") } };
    drawChart(byId("opinions"), { ...axes, series: [...series.values()] });
  };

  const groups = [...new Set(RESULTS.opinions.map(({ group }) => group))];
  fillSelect(groupSelect, [["", t("agreement.all_groups")], ...groups.map((group) => [group, group])]);
  groupSelect.addEventListener("change", show);
  chooseColumn(metricSelect, show);
}
