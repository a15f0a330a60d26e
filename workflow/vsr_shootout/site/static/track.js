// Getting exactly frame n of a track, from the files that tracks.py makes.
"use strict";

const SEGMENT_FPS = 25; // as in tracks.py
const FRAMES_AHEAD = 4;
const STALL_MS = 1000;

/** Resolves at `event`, and rejects, naming the file, if `media` cannot be loaded. */
function whenMedia(media, event) {
  return new Promise((resolve, reject) => {
    media[`on${event}`] = () => resolve(media);
    media.onerror = () => reject(new Error(t("viewer.trouble", { file: media.getAttribute("src") })));
  });
}

/** A picture is { strips, origin, size, lossless, release }: images that stand one below the other. */
class Track {
  #stills = new Map(); // the few around the frame last asked for
  #video;

  constructor(spec) {
    this.spec = spec;
    this.lossless = new Set(spec.stills);
    this.#video = spec.segment_frames && new SegmentedVideo((segment) => this.#address(`${segment}.mp4`), spec.segment_frames);
  }

  /** `fps` is set during playback, which keeps to the video if there is one, so that quality does not pulse. */
  async picture(frame, fps) {
    const { origin, size } = this.spec;
    if (this.#video && (fps || !this.lossless.has(frame))) {
      const bitmap = await this.#video.bitmap(frame, fps);
      return { strips: [bitmap], origin, size, lossless: false, release: () => bitmap.close() };
    }
    this.stop();
    const wanted = Array.from({ length: fps ? FRAMES_AHEAD : 2 }, (_, ahead) => frame + ahead);
    this.#stills = new Map(wanted.filter((n) => this.lossless.has(n)).map((n) => [n, this.#stills.get(n) ?? this.#load(n)]));
    return { strips: await this.#stills.get(frame), origin, size, lossless: true, release() {} };
  }

  stop() {
    if (this.#video) this.#video.stop();
  }

  /** A browser has only so many decoders. */
  close() {
    if (this.#video) this.#video.close();
  }

  #load(frame) {
    const strips = Array.from({ length: this.spec.strips }, (_, strip) =>
      whenMedia(element("img", { src: this.#address(`${frame}-${strip}.png`) }), "load"),
    );
    const all = Promise.all(strips);
    all.catch(() => {}); // a frame loaded ahead is reported when it is asked for
    return all;
  }

  /** The query keeps a cache from serving an older output. */
  #address(file) {
    return `${this.spec.folder}/${file}?${this.spec.digest.slice(-8)}`;
  }
}

/** Seeks for a single frame. For the frames of a run it plays, and keeps each under the number that its time gives. */
class SegmentedVideo {
  #video = element("video", { muted: true, playsInline: true, preload: "auto" });
  #segment = null;
  #ahead = new Map(); // bitmaps caught while playing, by frame
  #asked = null;
  #presented = null;
  #running = false;
  #wake = () => {};

  constructor(address, segmentFrames) {
    this.address = address;
    this.segmentFrames = segmentFrames;
    this.#video.requestVideoFrameCallback?.(this.#catch);
  }

  async bitmap(frame, fps) {
    const segment = Math.floor(frame / this.segmentFrames);
    const follows = fps && segment === this.#segment && frame === this.#asked + 1;
    this.#asked = frame;
    return (follows && (await this.#played(frame, fps))) || this.#sought(segment, frame);
  }

  stop() {
    this.#running = false;
    this.#video.pause();
    for (const bitmap of this.#ahead.values()) bitmap.then((caught) => caught.close());
    this.#ahead.clear();
  }

  close() {
    this.stop();
    this.#video.removeAttribute("src");
    this.#video.load();
  }

  async #sought(segment, frame) {
    this.stop();
    if (segment !== this.#segment) {
      this.#segment = this.#presented = null;
      this.#video.src = this.address(segment);
      await whenMedia(this.#video, "loadedmetadata");
      this.#segment = segment;
    }
    this.#video.currentTime = ((frame % this.segmentFrames) + 0.5) / SEGMENT_FPS;
    await whenMedia(this.#video, "seeked");
    // "seeked" can come before the picture has changed. The next repaint brings #presented up to date.
    await new Promise(requestAnimationFrame);
    await this.#until(() => this.#presented === frame);
    return createImageBitmap(this.#video);
  }

  /** Waits for a frame at which `holds`, but not for ever: some browsers tell of none while paused. */
  #until(holds) {
    return new Promise((resolve) => {
      this.#wake = () => holds() && resolve();
      this.#wake();
      setTimeout(resolve, STALL_MS);
    });
  }

  /** Undefined if the browser skipped the frame. */
  async #played(frame, fps) {
    this.#running = true;
    if (this.#video.paused && !this.#video.ended && this.#ahead.size < FRAMES_AHEAD) {
      this.#video.playbackRate = Math.max(0.1, fps / SEGMENT_FPS);
      this.#video.play().catch(() => {}); // it rejects when paused again before it has started
    }
    await this.#until(() => this.#presented >= frame);
    const bitmap = this.#ahead.get(frame);
    this.#ahead.delete(frame);
    return bitmap;
  }

  #catch = (_, { mediaTime }) => {
    this.#video.requestVideoFrameCallback(this.#catch);
    if (this.#segment === null) return;
    const frame = this.#segment * this.segmentFrames + Math.round(mediaTime * SEGMENT_FPS);
    this.#presented = frame;
    if (this.#running && frame >= this.#asked && !this.#ahead.has(frame)) {
      const bitmap = createImageBitmap(this.#video);
      // On a busy machine this call can come so late that the video has moved on.
      const inTime = this.#video.currentTime < mediaTime + 1 / SEGMENT_FPS;
      if (inTime) this.#ahead.set(frame, bitmap);
      if (this.#ahead.size >= 2 * FRAMES_AHEAD) this.#video.pause();
    }
    this.#wake();
  };
}
