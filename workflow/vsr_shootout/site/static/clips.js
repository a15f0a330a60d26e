// One metric by clip and by frame, with links into the viewer.
"use strict";

const CURVES = Object.create(null); // by clip id; each clip's script fills its entry

{
  const clips = new Map(RESULTS.clips.map((clip) => [clip.name, clip]));
  const [metricSelect, clipSelect] = [byId("clips-metric"), byId("curves-clip")];

  const clipRow = (clip, column) => {
    const values = clip.methods.map((method) => clipValue(clip, column, method));
    const known = values.filter((value) => value !== null);
    const [low, high] = [Math.min(...known), Math.max(...known)];
    const best = column.higher_is_better ? high : low;
    const spread = known.length ? high - low : null;
    const valueCell = (value, place) => {
      const href = addressOfOutput(clip, column, clip.methods[place]);
      const cell = numberCell(value, element("a", { href }, fixed(value, column.decimals)));
      cell.classList.toggle("best", value === best && low < high);
      return cell;
    };
    const href = addressOfOutput(clip, column, clip.methods[Math.max(0, values.indexOf(best))]);
    const thumbnail = clip.thumbnail && element("img", { loading: "lazy", alt: "", src: clip.thumbnail });
    return element(
      "tr",
      {},
      element("th", {}, element("a", { href, title: clip.name }, thumbnail, clip.name)),
      RESULTS.rated ? numberCell(values.length, `${values.length}`) : values.map(valueCell),
      numberCell(spread, fixed(spread, column.decimals)),
    );
  };

  const showTable = (column) => {
    const labels = RESULTS.rated ? [t("clips.videos")] : [...METHODS.keys()].map(methodLabel);
    const headings = [...labels, t("clips.spread")].map((label) => element("th", { className: "number" }, label));
    const head = element("thead", {}, element("tr", {}, element("th", {}, t("common.clip")), headings));
    const body = element("tbody", {}, RESULTS.clips.map((clip) => clipRow(clip, column)));
    const table = element("table", { className: "sortable" }, head, body);
    makeSortable(table);
    byId("clips-table").replaceChildren(table);
  };

  const frameCell = (clip, column, method, frame, value, prefix = "") => {
    const link = element("a", { href: addressOfOutput(clip, column, method, frame) }, prefix, t("clips.frame", { frame }));
    return element("td", {}, link, element("span", { className: "muted" }, ` · ${fixed(value, column.decimals)}`));
  };

  const worstRow = (clip, column, method, curve) => {
    const value = clipValue(clip, column, method);
    const worst = RESULTS.worst.find((each) => each.column === column.name && each.method === method);
    const nothing = () => element("td", {}, fixed(null));
    return element(
      "tr",
      {},
      element("th", { title: method }, methodLabel(method)),
      numberCell(value, fixed(value, column.decimals)),
      curve ? frameCell(clip, column, method, curve.worst_frame, curve.worst_value) : nothing(),
      !RESULTS.rated &&
        (worst ? frameCell(clips.get(worst.clip), column, method, worst.frame, worst.value, `${worst.clip}, `) : nothing()),
    );
  };

  const curveSeries = (clip, column, { method, frames, values }) => ({
    ...METHODS.get(method),
    line: true,
    size: frames.length > 100 ? 4 : 6,
    points: frames.map((frame, place) => ({
      x: frame,
      y: values[place],
      tip: `${method} · ${t("clips.frame", { frame })} · ${fixed(values[place], column.decimals)}`,
      address: addressOfOutput(clip, column, method, frame),
    })),
  });

  const noCurves = element("p", { className: "muted" }, t("clips.no_curves"));
  byId("curves").before(noCurves);

  const showCurves = () => {
    const [clip, column] = [clips.get(clipSelect.value), COLUMNS.get(metricSelect.value)];
    if (!CURVES[clip.id]) return document.head.append(element("script", { src: clip.curves, onload: showCurves }));
    const curves = CURVES[clip.id].filter((curve) => curve.column === column.name);
    const rows = clip.methods.map((method) => worstRow(clip, column, method, curves.find((each) => each.method === method)));
    byId("worst").tBodies[0].replaceChildren(...rows);
    noCurves.hidden = curves.length > 0;
    byId("curves").hidden = !curves.length;
    if (curves.length) {
      const series = curves.map((curve) => curveSeries(clip, column, curve));
      drawChart(byId("curves"), { x: { label: t("common.frame"), whole: true }, y: { label: column.heading }, series });
    }
  };

  fillSelect(clipSelect, RESULTS.clips.map(({ name }) => [name, name]));
  clipSelect.addEventListener("change", showCurves);
  chooseColumn(metricSelect, (column) => {
    showTable(column);
    showCurves();
  });
}
