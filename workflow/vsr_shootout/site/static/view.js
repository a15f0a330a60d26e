// The zoom and the point of interest that all panes share, and painting a picture under them.
"use strict";

const ZOOMS = [0, 1, 2, 4, 8, 16]; // screen pixels per pixel of the output; 0 fits the frame into each pane

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

class View {
  zoom = 0;
  x = 0.5; // the centre, as shares of the frame
  y = 0.5;
  size = [1, 1]; // the output's height and width

  /** Lets the pointer pan and zoom in `panes`, and calls `changed` whenever they need drawing again. */
  control(panes, changed) {
    this.changed = changed;
    const resized = new ResizeObserver(() => changed());
    for (const pane of panes) {
      resized.observe(pane);
      this.#listen(pane.querySelector("canvas"));
    }
  }

  set(values) {
    Object.assign(this, values);
    this.changed();
  }

  /** A copy that differs by `values`. */
  with(values) {
    return Object.assign(new View(), this, values);
  }

  /** The point of the frame that is under the pointer. */
  under(canvas, event) {
    const box = canvas.getBoundingClientRect();
    const { left, top, width, height } = this.placement(canvas);
    const [x, y] = [event.clientX - box.left, event.clientY - box.top].map((length) => length * devicePixelRatio);
    return { x: (x - left) / width, y: (y - top) / height };
  }

  /** Where the frame lies on `canvas`. A small frame is enlarged by a whole factor only, which keeps pixels square. */
  placement(canvas) {
    const [height, width] = this.size;
    const fit = Math.min(canvas.width / width, canvas.height / height);
    const scale = this.zoom || (fit > 1 ? Math.floor(fit) : fit);
    const offset = (room, length, centre) =>
      Math.round(length <= room ? (room - length) / 2 : clamp(room / 2 - centre * length, room - length, 0));
    const [w, h] = [width * scale, height * scale];
    return { scale, left: offset(canvas.width, w, this.x), top: offset(canvas.height, h, this.y), width: w, height: h };
  }

  /** The canvas's context, cleared, at one canvas pixel per screen pixel. */
  context(canvas) {
    const box = canvas.parentElement.getBoundingClientRect();
    // Stretched over a pane of fractional size, the canvas would be resampled.
    for (const side of ["width", "height"]) {
      canvas[side] = Math.max(1, Math.floor(box[side] * devicePixelRatio));
      canvas.style[side] = `${canvas[side] / devicePixelRatio}px`;
    }
    return canvas.getContext("2d");
  }

  /** Enlarging repeats pixels and never blends them; that goes for the smaller input too. */
  paint(context, picture) {
    if (!picture) return;
    const { left, top, width, height } = this.placement(context.canvas);
    const scale = width / picture.size[1];
    context.save();
    context.beginPath();
    context.rect(left, top, width, height);
    context.clip();
    context.imageSmoothingEnabled = width < this.size[1];
    context.imageSmoothingQuality = "high";
    let row = -picture.origin[0];
    for (const strip of picture.strips) {
      context.drawImage(strip, left - picture.origin[1] * scale, top + row * scale, strip.width * scale, strip.height * scale);
      row += strip.height;
    }
    context.restore();
  }

  #listen(canvas) {
    /** Moves the frame so that the point of it at `share` lies under the pointer. */
    const hold = (share, event) => {
      const { width, height } = this.placement(canvas);
      const x = share.x + (canvas.width / 2 - event.offsetX * devicePixelRatio) / width;
      const y = share.y + (canvas.height / 2 - event.offsetY * devicePixelRatio) / height;
      this.set({ x: clamp(x, 0, 1), y: clamp(y, 0, 1) });
    };
    let grabbed;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      grabbed = this.under(canvas, event);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (this.zoom && canvas.hasPointerCapture(event.pointerId)) hold(grabbed, event);
    });
    let lastTurn = -Infinity;
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      if (!event.deltaY || event.timeStamp - lastTurn < 150) return; // a touchpad sends dozens for one stroke
      lastTurn = event.timeStamp;
      const [share, { scale }] = [this.under(canvas, event), this.placement(canvas)];
      const smaller = this.zoom ? ZOOMS.findLast((zoom) => zoom < scale) : 0;
      this.zoom = event.deltaY < 0 ? (ZOOMS.find((zoom) => zoom > scale) ?? this.zoom) : smaller;
      hold(share, event);
    });
  }
}

/** What stands over a picture: its name, and whether it is exact. */
function tag(picture, ...name) {
  const quality = picture ? (picture.lossless ? "lossless" : "lossy") : "no_pictures";
  const note = element("small", { className: quality }, t(`viewer.${quality}`));
  return element("span", { className: "tag" }, ...name, name.length > 0 && " · ", note);
}
