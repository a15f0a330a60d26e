// Keeps tracks in step: a frame is shown only once every track has it. Playback slows down rather than skip.
"use strict";

const MAX_PLAYBACK_FPS = 30; // a browser hands over at most one frame for each refresh of the screen

class Player {
  frame = 0; // the one asked for
  playing = false;
  tracks = [];
  #pictures = [];
  #dropped = []; // tracks to close, once nothing waits for them
  #stale = false;
  #busy = false;

  /** `show(pictures, frame)` gets a picture for each track, or null where the track is null. */
  constructor(show, fail) {
    this.show = show;
    this.fail = fail;
  }

  /** With `stillsOnly`, frames that some track lacks losslessly are passed over. */
  load(clip, specs, frame, stillsOnly = false) {
    const earlier = new Map(this.tracks.filter(Boolean).map((track) => [track.spec, track]));
    const tracks = new Map(specs.filter(Boolean).map((spec) => [spec, earlier.get(spec) ?? new Track(spec)]));
    this.tracks = specs.map((spec) => tracks.get(spec) ?? null);
    this.#dropped.push(...[...earlier.values()].filter((track) => !tracks.has(track.spec)));
    this.clip = clip;
    const frames = [...Array(clip.frames).keys()];
    this.stills = frames.filter((n) => [...tracks.values()].every((track) => track.lossless.has(n)));
    this.stillsOnly = stillsOnly && this.stills.length > 0;
    this.playing &&= !this.stillsOnly;
    this.seek(frame ?? this.stills[0] ?? 0);
  }

  seek(frame) {
    this.frame = Math.max(0, Math.min(this.clip.frames - 1, Math.round(frame)));
    if (this.stillsOnly) this.frame = this.stills.find((n) => n >= this.frame) ?? this.stills.at(-1);
    this.#stale = true;
    this.#run();
  }

  step(direction, toStill = false) {
    this.playing = false;
    const stills = direction > 0 ? this.stills : this.stills.toReversed();
    const still = stills.find((n) => direction * (n - this.frame) > 0) ?? stills[0] ?? this.frame;
    this.seek(toStill || this.stillsOnly ? still : this.frame + direction);
  }

  play(playing) {
    this.playing = playing && !this.stillsOnly;
    this.seek(this.frame);
  }

  async #run() {
    if (this.#busy) return;
    this.#busy = true;
    let due = 0;
    while (this.#stale || this.playing) {
      for (const track of this.#dropped.splice(0)) track.close();
      const fps = this.playing ? Math.min(this.clip.fps, MAX_PLAYBACK_FPS) : 0;
      const frame = this.#stale ? this.frame : (this.frame + 1) % this.clip.frames;
      this.#stale = false;
      const tracks = this.tracks;
      const distinct = [...new Set(tracks.filter(Boolean))];
      const settled = await Promise.allSettled(distinct.map((track) => track.picture(frame, fps)));
      if (fps) {
        await new Promise((resolve) => setTimeout(resolve, due - performance.now()));
        due = Math.max(due + 1000 / fps, performance.now());
      }
      let unused = settled.map(({ value }) => value);
      if (!this.#stale) {
        const pictures = tracks.map((track) => unused[distinct.indexOf(track)] ?? null);
        [unused, this.#pictures, this.frame] = [this.#pictures, unused, frame];
        const failure = settled.find(({ reason }) => reason);
        this.playing &&= !failure;
        this.fail(failure?.reason.message);
        this.show(pictures, frame);
      }
      for (const picture of unused) picture?.release();
    }
    this.#busy = false;
  }
}
