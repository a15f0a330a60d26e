// The pixel viewer. Its whole state stands in the address, so a link shows what its sender saw.
"use strict";

{
  const methods = new Map(FOOTAGE.methods.map((method) => [method.name, method]));
  const [stage, wipe, panes, modes] = [byId("stage"), byId("wipe"), [...byId("panes").children], byId("modes").children];
  const state = { clip: null, a: null, b: null, mode: "wipe", wipe: 0.5, gain: 4, flipped: false };
  let shown = null; // what the player last delivered: { sources, pictures, frame }
  let pointer = null; // its place in the frame
  let sources = []; // of the four panes: input, A, B, reference

  /** What A and B can be. The tab keeps the last two apart from methods of the same names. */
  const sourcesOf = (clip) => [
    ...clip.outputs.map(({ method, track }) => ({ key: method, label: method, look: methods.get(method), track })),
    ...["reference", "input"].filter((key) => clip[key]).map((key) => ({ key: `\t${key}`, label: t(`viewer.${key}`), track: clip[key] })),
  ];

  const caption = (place) => {
    const { label, look } = shown.sources[place];
    return tag(shown.pictures[place], look && marker(look), ["", "A: ", "B: ", ""][place] + label);
  };

  const drawStage = () => {
    const [, a, b] = shown.pictures;
    COMPOSE[state.mode](view, view.context(stage.querySelector("canvas")), a, b, state);
    const captions = state.mode === "flip" ? [caption(state.flipped ? 2 : 1)] : [caption(1), caption(2)];
    stage.querySelector("figcaption").replaceChildren(...captions);
    wipe.style.left = `${100 * state.wipe}%`;
    wipe.setAttribute("aria-valuenow", Math.round(100 * state.wipe));
  };

  /** Below the stage the panes are loupes: never under 1:1, and centred on the pointer while it is over the stage. */
  const drawPanes = () => {
    const zoom = Math.max(1, view.placement(stage.querySelector("canvas")).scale);
    const seen = stage.hidden ? view : view.with({ zoom, ...pointer });
    panes.forEach((pane, place) => {
      if (pane.hidden) return;
      seen.paint(seen.context(pane.querySelector("canvas")), shown.pictures[place]);
      pane.querySelector("figcaption").replaceChildren(caption(place));
    });
  };

  const draw = () => {
    if (!shown) return;
    stage.hidden = state.mode === "grid";
    byId("panes").classList.toggle("large", stage.hidden);
    wipe.hidden = state.mode !== "wipe";
    byId("flip").hidden = state.mode !== "flip";
    byId("gain-label").hidden = state.mode !== "difference";
    byId("gain").value = state.gain;
    press(modes, (button) => button.dataset.mode === state.mode);
    panes.forEach((pane, place) => (pane.hidden = !shown.sources[place]));
    transport.update(shown.frame);
    if (!stage.hidden) drawStage();
    drawPanes();
    rememberSoon();
  };

  // Browsers refuse to change the address many times a second.
  let pending;
  const rememberSoon = () => {
    clearTimeout(pending);
    pending = setTimeout(() => {
      const numbers = { frame: player.frame, zoom: view.zoom, x: view.x, y: view.y, wipe: state.wipe };
      const rounded = Object.entries(numbers).map(([key, value]) => [key, Number(value.toFixed(5))]);
      history.replaceState(null, "", `#${new URLSearchParams({ ...state, ...Object.fromEntries(rounded) })}`);
    }, 100);
  };

  const load = (frame) => {
    const clip = FOOTAGE.clips.find(({ name }) => name === state.clip) ?? FOOTAGE.clips[0];
    const all = sourcesOf(clip);
    const find = (key) => all.find((source) => source.key === key);
    const a = find(state.a) ?? all[0];
    const b = find(state.b) ?? all.find((source) => source !== a) ?? a;
    Object.assign(state, { clip: clip.name, a: a.key, b: b.key });
    fillSelect(byId("clip"), FOOTAGE.clips.map(({ name }) => [name, name]), clip.name);
    for (const side of ["a", "b"]) fillSelect(byId(side), all.map(({ key, label }) => [key, label]), state[side]);
    sources = [find("\tinput"), a, b, find("\treference")];
    player.load(clip, sources.map((source) => source?.track), frame);
  };

  const readAddress = () => {
    clearTimeout(pending);
    const given = new URLSearchParams(location.hash.slice(1));
    const number = (key, otherwise) => (given.get(key) && Number.isFinite(+given.get(key)) ? +given.get(key) : otherwise);
    const oneOf = (value, allowed, otherwise) => (allowed.includes(value) ? value : otherwise);
    const share = (key) => clamp(number(key, 0.5), 0, 1);
    Object.assign(state, {
      clip: given.get("clip"),
      a: given.get("a"),
      b: given.get("b"),
      mode: oneOf(given.get("mode"), [...modes].map((button) => button.dataset.mode), "wipe"),
      wipe: share("wipe"),
      gain: oneOf(number("gain"), [...byId("gain").options].map(({ value }) => +value), 4),
      flipped: given.get("flipped") === "true",
    });
    Object.assign(view, { zoom: oneOf(number("zoom"), ZOOMS, 0), x: share("x"), y: share("y") });
    load(number("frame", null));
  };

  const change = (values) => {
    Object.assign(state, values);
    draw();
  };
  const flip = () => change({ mode: "flip", flipped: state.mode === "flip" && !state.flipped });
  const nextClip = (direction) => {
    const names = FOOTAGE.clips.map(({ name }) => name);
    state.clip = names.at((names.indexOf(state.clip) + direction) % names.length);
    load(null);
  };

  const view = new View();
  view.control([stage, ...panes], draw);
  const player = new Player((pictures, frame) => {
    shown = { sources, pictures, frame };
    view.size = player.clip.size;
    draw();
  }, Transport.report);
  const transport = new Transport(player, view, {
    w: () => change({ mode: "wipe" }),
    f: flip,
    d: () => change({ mode: "difference" }),
    s: () => change({ mode: "grid" }),
    "[": () => nextClip(-1),
    "]": () => nextClip(1),
  });

  for (const key of ["clip", "a", "b"]) {
    byId(key).addEventListener("change", ({ target }) => {
      state[key] = target.value;
      load(key === "clip" ? null : player.frame);
    });
  }
  for (const button of modes) button.addEventListener("click", () => change({ mode: button.dataset.mode }));
  byId("flip").addEventListener("click", flip);
  byId("gain").addEventListener("change", ({ target }) => change({ gain: +target.value }));

  // The handle always moves the wipe. So does the picture, as long as there is nothing to pan.
  const moveWipe = (event) => {
    const grabs = event.target === wipe || (state.mode === "wipe" && !view.zoom);
    if (!grabs || !event.target.hasPointerCapture(event.pointerId)) return;
    const box = stage.getBoundingClientRect();
    change({ wipe: clamp((event.clientX - box.left) / box.width, 0, 1) });
  };
  wipe.addEventListener("pointerdown", (event) => wipe.setPointerCapture(event.pointerId));
  stage.addEventListener("pointerdown", moveWipe);
  stage.addEventListener("pointermove", moveWipe);
  wipe.addEventListener("keydown", (event) => {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction) return;
    event.stopPropagation();
    change({ wipe: clamp(state.wipe + 0.02 * direction, 0, 1) });
  });
  wipe.addEventListener("mousedown", (event) => event.preventDefault()); // without the focus, arrows still step frames

  for (const type of ["pointermove", "pointerleave"]) {
    stage.addEventListener(type, (event) => {
      pointer = type === "pointermove" ? view.under(stage.querySelector("canvas"), event) : null;
      if (shown) drawPanes();
    });
  }

  addEventListener("hashchange", readAddress);
  readAddress();
}
