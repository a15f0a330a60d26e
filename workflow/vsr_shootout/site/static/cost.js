// The charts of time and memory.
"use strict";

{
  const onGpu = RESULTS.costs.filter((cost) => cost.peak_vram_gib !== null);

  const qualityAgainst = (id, column, costs, field, axis) => {
    const series = costs.map((cost) => {
      const [x, y] = [cost[field], column.means[cost.method]];
      const tip = `${cost.method} · ${column.heading} ${fixed(y, column.decimals)} · ${axis.label} ${fixed(x, 2)}`;
      return { ...METHODS.get(cost.method), size: 14, points: [{ x, y, tip }] };
    });
    drawChart(byId(id), { x: axis, y: { label: column.heading }, series });
  };

  const perClip = (method, xField, yField, unit) => ({
    ...METHODS.get(method),
    points: RESULTS.runtime
      .filter((row) => row.method === method)
      .map((row) => ({ x: row[xField], y: row[yField], tip: `${method} · ${row.clip} · ${fixed(row[yField], 2)} ${unit}` })),
  });

  const vramSeries = ({ method, vram_fit: fit }) => {
    const measured = perClip(method, "output_megapixels", "peak_vram_gib", "GiB");
    if (!fit) return [measured];
    const ends = [0, Math.max(...measured.points.map(({ x }) => x))];
    const points = ends.map((x) => ({ x, y: fit.intercept_gib + fit.gib_per_megapixel * x }));
    return [{ colour: measured.colour, line: true, dashed: true, points }, measured];
  };

  const speeds = RESULTS.costs.map((cost) => cost.fps);
  const log = Math.min(...speeds) > 0 && Math.max(...speeds) > 20 * Math.min(...speeds);
  chooseColumn(byId("cost-metric"), (column) => {
    qualityAgainst("quality-speed", column, RESULTS.costs, "fps", { label: t("cost.fps"), log, fromZero: !log });
    if (onGpu.length) qualityAgainst("quality-vram", column, onGpu, "peak_vram_gib", { label: t("cost.vram"), fromZero: true });
  });
  drawChart(byId("time-frames"), {
    x: { label: t("cost.frames"), whole: true },
    y: { label: t("cost.clip_seconds"), fromZero: true },
    series: RESULTS.costs.map(({ method }) => perClip(method, "frames", "seconds", "s")),
  });
  if (onGpu.length) {
    drawChart(byId("vram-size"), {
      x: { label: t("cost.megapixels"), fromZero: true },
      y: { label: t("cost.vram"), fromZero: true },
      series: onGpu.flatMap(vramSeries),
    });
  }
}
