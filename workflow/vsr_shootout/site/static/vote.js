// Blind votes. Names of methods stay in this script's variables: they reach the saved file, never the page.
"use strict";

{
  const panes = [...byId("panes").children];
  const choices = [...byId("choices").children];
  const storageKey = `vsr-shootout votes ${location.pathname}`;

  const shuffled = (items) =>
    items.map((item) => [Math.random(), item]).sort(([a], [b]) => a - b).map(([, item]) => item);

  /** Every pair on every clip once. Clips take turns, so a voter who stops early has still seen most of them. */
  const allTrials = () => {
    const byClip = FOOTAGE.clips.map((clip) => {
      const outputs = clip.outputs.filter(({ track }) => track);
      const pairs = outputs.flatMap((one, place) => outputs.slice(place + 1).map((other) => shuffled([one, other])));
      return shuffled(pairs).map(([left, right], round) => ({ clip, left, right, round }));
    });
    return shuffled(byClip.flat()).sort((a, b) => a.round - b.round);
  };

  const describe = ({ clip, left, right }) => ({
    dataset: FOOTAGE.dataset,
    clip: clip.name,
    left: left.method,
    right: right.method,
    left_digest: left.track.digest,
    right_digest: right.track.digest,
  });
  const subject = (vote) =>
    JSON.stringify([vote.clip, [[vote.left, vote.left_digest], [vote.right, vote.right_digest]].sort()]);

  // Storage only guards against a reload; where the browser denies it, voting and saving still work.
  const stored = (use) => {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  };
  const votes = stored((storage) => JSON.parse(storage.getItem(storageKey))) ?? [];
  const trials = allTrials();
  let trial;
  let shown = null;

  const draw = () => {
    if (!shown || !trial) return;
    transport.update(shown.frame);
    panes.forEach((pane, side) => {
      view.paint(view.context(pane.querySelector("canvas")), shown.pictures[side]);
      pane.querySelector("figcaption").replaceChildren(tag(shown.pictures[side]));
    });
  };

  const allowVoting = (allowed) => choices.forEach((button) => (button.disabled = !allowed));

  const advance = () => {
    stored((storage) => storage.setItem(storageKey, JSON.stringify(votes)));
    const done = new Set(votes.map(subject));
    const open = trials.filter((each) => !done.has(subject(describe(each))));
    trial = open[0];
    allowVoting(false);
    byId("progress").textContent = t("vote.progress", { n: votes.length, left: open.length });
    byId("save").disabled = byId("undo").disabled = !votes.length;
    byId("finished").hidden = Boolean(trial);
    for (const id of ["panes", "transport", "choices"]) byId(id).hidden = !trial;
    if (trial) {
      const tracks = [trial.left.track, trial.right.track];
      // A lossy picture beside a lossless one would be unfair, so such a pair shows its stills alone.
      player.load(trial.clip, tracks, null, !tracks[0].segment_frames !== !tracks[1].segment_frames);
    } else if (player.playing) player.play(false);
  };

  const cast = (choice) => {
    if (choices[0].disabled) return;
    const id = Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => byte.toString(16).padStart(2, "0"));
    votes.push({ id: id.join(""), ...describe(trial), choice });
    advance();
  };

  const view = new View();
  view.control(panes, draw);
  const player = new Player((pictures, frame) => {
    shown = { pictures, frame };
    view.size = player.clip.size;
    draw();
    allowVoting(Boolean(trial) && pictures.every(Boolean));
  }, Transport.report);
  const key = (choice) => (event) => event.repeat || cast(choice);
  const transport = new Transport(player, view, { a: key("left"), s: key("tie"), d: key("right") });

  for (const button of choices) button.addEventListener("click", () => cast(button.dataset.choice));
  byId("undo").addEventListener("click", () => {
    votes.pop();
    advance();
  });
  byId("save").addEventListener("click", () => {
    const file = new Blob([JSON.stringify({ format_version: 1, votes }, null, 1)], { type: "application/json" });
    element("a", { href: URL.createObjectURL(file), download: `votes-${votes[0].id.slice(0, 6)}.json` }).click();
  });
  advance();
}
