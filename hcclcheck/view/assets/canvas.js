"use strict";
// What the timeline and the strips share: a canvas that scrolls down, and pans and zooms sideways.

const NARROWEST_GUTTER = 180, NARROWEST_LABEL = 10;
const INK = "#1c2330", FAINT = "#5d6878", ALARM = "#d01818", ACCENT = "#1f5fd0";
const CRITICAL = "#5b1a8f", FOUND = "#0b8f8f", BLANK = "#e9ecf1";
const FONT = "11px system-ui, sans-serif";

// The first index below `count` for which `isPast` holds, or `count`.
function firstWhere(count, isPast) {
  let low = 0;
  for (let high = count; low < high;) {
    const middle = (low + high) >> 1;
    if (isPast(middle)) high = middle; else low = middle + 1;
  }
  return low;
}

const least = values => values.reduce((one, other) => Math.min(one, other), Infinity);
const most = values => values.reduce((one, other) => Math.max(one, other), -Infinity);

class Pane {
  constructor(box, state, events) {
    this.box = box;
    this.state = state;
    this.events = events;
    this.canvas = box.querySelector("canvas");
    this.pen = this.canvas.getContext("2d");
    // The part in view, as shares of the whole.
    this.from = 0;
    this.to = 1;
    // The width of the names at the left, and what the longest of them needs.
    this.gutter = this.wantedGutter = NARROWEST_GUTTER;
    this.pending = false;
    // Where the pointer is on the canvas, or null.
    this.pointer = null;
    new ResizeObserver(() => this.redraw()).observe(box);
    box.addEventListener("scroll", () => this.redraw());
    this.canvas.addEventListener("wheel", event => this.onWheel(event), { passive: false });
    this.canvas.addEventListener("pointerdown", event => this.onPress(event));
    this.canvas.addEventListener("pointermove", event => this.onMove(event));
    this.canvas.addEventListener("pointerup", event => this.onRelease(event));
    this.canvas.addEventListener("pointercancel", () => { this.drag = null; });
    this.canvas.addEventListener("pointerleave", () => this.pointAt(null));
  }

  x(share) { return this.gutter + (share - this.from) / (this.to - this.from) * this.width; }

  shareAt(x) { return this.from + (x - this.gutter) / this.width * (this.to - this.from); }

  look(from, span) {
    span = Math.min(1, Math.max(span, 1e-12));
    this.from = Math.max(0, Math.min(from, 1 - span));
    this.to = this.from + span;
    this.redraw();
  }

  zoom(factor, around = (this.from + this.to) / 2) {
    if (factor > 1 && this.to - this.from <= 1e-11) return;
    this.look(around - (around - this.from) / factor, (this.to - this.from) / factor);
  }

  // The part in view as text for a link, with the distance that it is scrolled down.
  get view() { return [this.from, this.to - this.from, Math.round(this.box.scrollTop)].join("_"); }

  set view(text) {
    const [from, span, top] = text.split("_").map(Number);
    if (![from, span, top].every(Number.isFinite)) return;
    this.measure();
    this.look(from, span);
    this.box.scrollTop = top;
  }

  pan(pixels) { this.look(this.shareAt(this.gutter + pixels), this.to - this.from); }

  scrollTo(top, bottom, covered = 0) {
    const { scrollTop, clientHeight } = this.box;
    if (top < scrollTop + covered || bottom > scrollTop + clientHeight) {
      this.box.scrollTop = Math.min(top - covered, (top + bottom - covered - clientHeight) / 2);
    }
  }

  onWheel(event) {
    const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
    if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(-event.deltaY / 250), this.shareAt(event.offsetX));
    else if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)) this.pan(sideways);
    else return;
    event.preventDefault();
  }

  pointAt(pointer) {
    this.pointer = pointer;
    this.events.updateReadouts();
  }

  // The task or byte under the pointer. It is looked up anew, since keys change what is there.
  pointed() { return this.pointer && this.itemAt(this.pointer.x, this.pointer.y + this.box.scrollTop); }

  onPress(event) {
    this.drag = { x: event.clientX, y: event.clientY, moved: 0 };
    this.canvas.setPointerCapture(event.pointerId);
  }

  onMove(event) {
    const drag = this.drag;
    if (!drag) return this.pointAt({ x: event.offsetX, y: event.offsetY });
    const dx = drag.x - event.clientX, dy = drag.y - event.clientY;
    this.pan(dx);
    this.box.scrollTop += dy;
    this.drag = { x: event.clientX, y: event.clientY, moved: drag.moved + Math.abs(dx) + Math.abs(dy) };
  }

  onRelease(event) {
    if (this.drag && this.drag.moved < 4) this.click(event.offsetX, event.offsetY + this.box.scrollTop);
    this.drag = null;
  }

  makeRoomFor(names, margin) {
    this.pen.font = FONT;
    this.wantedGutter = Math.ceil(most(Array.from(new Set(names), name => this.pen.measureText(name).width))) + margin;
  }

  // Asking the browser for a size is slow, so that is done once a frame.
  measure() {
    // The canvas is only as tall as the pane; its parent is as tall as all rows, which gives the scroll bar.
    this.canvas.parentNode.style.height = `${Math.max(this.layOut(), this.box.clientHeight)}px`;
    this.gutter = Math.max(NARROWEST_GUTTER, Math.min(this.wantedGutter, Math.floor(this.box.clientWidth / 2)));
    this.width = Math.max(1, this.box.clientWidth - this.gutter - 12);
  }

  redraw() {
    if (this.pending) return;
    this.pending = true;
    requestAnimationFrame(() => {
      this.pending = false;
      if (this.data) this.paint();
    });
  }

  paint() {
    this.measure();
    const { clientWidth: width, clientHeight: height } = this.box, ratio = window.devicePixelRatio || 1;
    Object.assign(this.canvas, { width: width * ratio, height: height * ratio });
    Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px` });
    this.pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    this.pen.font = FONT;
    this.pen.textBaseline = "middle";
    this.draw(this.pen, this.box.scrollTop, width, height);
    if (this.pointer) this.events.updateReadouts();
    this.events.updateLink();
  }

  clipped(top, paint) {
    this.pen.save();
    this.pen.beginPath();
    this.pen.rect(this.gutter - 2, top, this.width + 14, this.box.clientHeight);
    this.pen.clip();
    paint();
    this.pen.restore();
  }

  // Left and width in pixels, cut to a little more than the pane, since a canvas draws huge shapes badly.
  extent(fromShare, toShare) {
    const left = Math.max(this.x(fromShare), this.gutter - 20);
    return [left, Math.min(this.x(toShare), this.gutter + this.width + 30) - left];
  }

  // As much of a text as fits: all, its start, or the start of its first word.
  fitted(text, room) {
    const fits = part => this.pen.measureText(part).width <= room;
    if (fits(text)) return text;
    const kept = firstWhere(text.length, count => !fits(`${text.slice(0, count + 1)}…`)), word = text.split(" ")[0];
    if (kept > word.length + 2) return `${text.slice(0, kept)}…`;
    return word.slice(0, firstWhere(word.length, count => !fits(word.slice(0, count + 1))));
  }

  writeIn(text, left, width, y) {
    if (width >= NARROWEST_LABEL) this.pen.fillText(this.fitted(text, width - 3), left + 2, y);
  }
}
