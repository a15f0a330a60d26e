// Two pictures in one pane. A page on disk may not read pixels back, so the canvas does the arithmetic.
"use strict";

const COMPOSE = {
  wipe(view, context, a, b, { wipe }) {
    const { width, height } = context.canvas;
    const edge = Math.round(wipe * width);
    for (const [picture, left, right] of [[a, 0, edge], [b, edge, width]]) {
      context.save();
      context.beginPath();
      context.rect(left, 0, right - left, height);
      context.clip();
      view.paint(context, picture);
      context.restore();
    }
  },

  flip(view, context, a, b, { flipped }) {
    view.paint(context, flipped ? b : a);
  },

  /** |A - B| times `gain`, a power of two. It is taken at full size: shrinking first would average it away. */
  difference(view, context, a, b, { gain }) {
    if (!a || !b) return;
    const [height, width] = view.size;
    const whole = Object.assign(differenceCanvas, { width, height }).getContext("2d");
    const unscaled = view.with({ zoom: 1 });
    unscaled.paint(whole, a);
    whole.globalCompositeOperation = "difference";
    unscaled.paint(whole, b);
    whole.globalCompositeOperation = "lighter";
    for (let factor = 1; factor < gain; factor *= 2) whole.drawImage(differenceCanvas, 0, 0);
    view.paint(context, { strips: [differenceCanvas], origin: [0, 0], size: view.size });
  },
};

const differenceCanvas = document.createElement("canvas");
