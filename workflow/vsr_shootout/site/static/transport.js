// The controls for frames and zoom, and their keys, which the viewer and the voting page share.
"use strict";

class Transport {
  /** `keys` are the page's own: functions by lower-case key. */
  constructor(player, view, keys) {
    Object.assign(this, { player, view, zooms: byId("zooms").children });
    byId("previous").addEventListener("click", () => player.step(-1));
    byId("next").addEventListener("click", () => player.step(1));
    byId("still").addEventListener("click", () => player.step(1, true));
    byId("play").addEventListener("click", () => player.play(!player.playing));
    byId("scrub").addEventListener("input", ({ target }) => player.seek(target.valueAsNumber));
    for (const button of this.zooms) button.addEventListener("click", () => view.set({ zoom: Number(button.dataset.zoom) }));

    const actions = {
      arrowleft: (event) => player.step(-1, event.shiftKey),
      arrowright: (event) => player.step(1, event.shiftKey),
      " ": () => player.play(!player.playing),
      ...Object.fromEntries([0, 1, 2, 4, 8].map((zoom) => [zoom, () => view.set({ zoom })])),
      ...keys,
    };
    document.addEventListener("keydown", (event) => {
      const action = actions[event.key.toLowerCase()];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action(event);
    });
  }

  update(frame) {
    const { clip, stills, playing, stillsOnly } = this.player;
    const last = clip.frames - 1;
    const allLossless = stills.length === clip.frames;
    Object.assign(byId("scrub"), { max: last, value: this.player.frame });
    byId("stills").replaceChildren(...(allLossless ? [] : stills.map((still) => new Option("", still))));
    byId("frame").textContent = t("viewer.position", { frame, last });
    byId("still").hidden = allLossless || stillsOnly || !stills.length;
    Object.assign(byId("play"), { textContent: t(playing ? "viewer.pause" : "viewer.play"), disabled: stillsOnly });
    press(this.zooms, (button) => Number(button.dataset.zoom) === this.view.zoom);
  }

  static report(trouble) {
    Object.assign(byId("trouble"), { hidden: !trouble, textContent: trouble ?? "" });
  }
}
