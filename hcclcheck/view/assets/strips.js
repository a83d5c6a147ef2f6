// Each buffer as a strip coloured by source rank: what is expected, above what it holds.

const STRIP = 16, STRIP_GAP = 7;

class Strips extends Pane {
  open(data) {
    this.data = data;
    this.contents = new Contents(data);
    this.box.scrollTop = 0;
    this.choose("");
  }

  // Shows the buffers of one name, or with none all, the results first.
  choose(name) {
    const { strips } = this.data.buffers;
    const turn = strip => strip.expected.length ? 0 : strip.name === "input" ? 2 : 1;
    const shown = strips.map((_, number) => number).filter(number => !name || strips[number].name === name);
    let top = STRIP_GAP;
    this.rows = shown.sort((one, other) => turn(strips[one]) - turn(strips[other]) || one - other).map(number => {
      const actual = top + (strips[number].expected.length ? STRIP + 1 : 0), row = { number, top, actual };
      top = actual + STRIP + STRIP_GAP;
      return row;
    });
    this.bottom = top;
    this.look(0, 1);
  }

  layOut() { return this.bottom; }

  reveal(number) {
    const row = this.rows.find(row => row.number === number);
    this.measure();
    if (row) this.scrollTo(row.top - STRIP_GAP, row.actual + STRIP + STRIP_GAP);
  }

  label(strip) {
    const call = strip.call === null || !this.data.tasks.runs.some(run => run[2] > 0) ? "" : ` (${strip.call + 1})`;
    return `${this.data.words.rank} ${strip.rank} ${strip.name}${call}`;
  }

  byteAt(x, y) {
    const row = this.rows[firstWhere(this.rows.length, at => this.rows[at].actual + STRIP > y)];
    const share = this.shareAt(x);
    if (!row || y < row.top || x < LABELS || share >= 1) return null;
    return { number: row.number, offset: Math.floor(share * this.data.buffers.strips[row.number].size) };
  }

  describe(byte) {
    const strip = this.data.buffers.strips[byte.number], { expected } = strip;
    const pieces = this.contents.after(byte.number, this.state.moves), at = pieceAt(pieces, byte.offset);
    const due = pieceAt(expected, byte.offset), isDue = expected[due] <= byte.offset;
    const start = Math.max(pieces[at], isDue ? expected[due] : 0), end = Math.min(pieces[at + 1], isDue ? expected[due + 1] : Infinity);
    const text = `${spanText(this.label(strip), start, end, this.data.words.chunk)}: ${this.contents.text(pieces[at + 2], start, end)}`;
    return isDue && expected[due + 2] !== pieces[at + 2] ? `${text}; expected ${this.contents.text(expected[due + 2], start, end)}` : text;
  }

  hover(x, y) {
    const byte = this.data && this.byteAt(x, y);
    this.events.hoverBytes(byte ? this.describe(byte) : "");
  }

  click(x, y) {
    const byte = this.byteAt(x, y), write = byte ? this.contents.lastWrite(byte.number, byte.offset, this.state.moves) : -1;
    if (write >= 0) this.events.showWriter(this.contents.writes[write][0]);
  }

  draw(pen, scrolled, width, height) {
    pen.translate(0, -scrolled);
    const first = firstWhere(this.rows.length, at => this.rows[at].actual + STRIP + STRIP_GAP > scrolled);
    for (let at = first; at < this.rows.length && this.rows[at].top < scrolled + height; at++) {
      const row = this.rows[at], strip = this.data.buffers.strips[row.number];
      pen.fillStyle = INK;
      this.writeIn(this.label(strip), 9, LABELS - (strip.expected.length ? 52 : 12), row.actual + STRIP / 2);
      if (strip.expected.length) {
        pen.textAlign = "right";
        pen.fillStyle = FAINT;
        pen.fillText("expected", LABELS - 6, row.top + STRIP / 2);
        pen.fillText("actual", LABELS - 6, row.actual + STRIP / 2);
        pen.textAlign = "left";
      }
      this.clipped(scrolled, () => this.drawStrip(pen, row, strip));
    }
  }

  drawStrip(pen, row, strip) {
    const pieces = this.contents.after(row.number, this.state.moves), { writes } = this.contents;
    const frame = (start, end, color, dashes = []) => {
      const [left, width] = this.extent(start / strip.size, end / strip.size);
      pen.setLineDash(dashes);
      if (width >= 0) Object.assign(pen, { strokeStyle: color, lineWidth: 2 }).strokeRect(left, row.actual, Math.max(width, 2), STRIP);
    };
    this.drawPieces(pen, strip.expected, strip.size, row.top);
    this.drawPieces(pen, pieces, strip.size, row.actual);
    if (this.state.moves === writes.length) this.underlineWrong(pen, pieces, strip, row.actual + STRIP + 1);
    const [task, src, srcStart, srcEnd, dst, written] = writes[this.state.moves - 1] || [];
    if (task === this.state.selected && src === row.number) frame(srcStart, srcEnd, ACCENT, [4, 3]);
    if (task === this.state.selected && dst === row.number) frame(written[0], written.at(-2), ACCENT);
    const { range } = this.state;
    if (range && range.number === row.number) frame(range.start, range.end, ALARM);
  }

  drawPieces(pen, pieces, size, y) {
    let painted = -1;
    for (let at = pieceAt(pieces, this.from * size); at < pieces.length && pieces[at] <= this.to * size; at += 3) {
      const [left, width] = this.extent(pieces[at] / size, pieces[at + 1] / size), content = pieces[at + 2];
      if (Math.floor(left + width) === painted) continue;
      painted = Math.floor(left + width);
      const bands = content === UNDEFINED ? ["#e9ecf1"] : this.contents.bands(content), shown = Math.max(1, width - (width > 4));
      bands.forEach((color, band) => {
        pen.fillStyle = color;
        pen.fillRect(left, y + band * STRIP / bands.length, shown, STRIP / bands.length);
      });
      if (width > 46) this.drawCaption(pen, content, pieces[at], pieces[at + 1], [left, y, width]);
    }
  }

  drawCaption(pen, content, start, end, [left, y, width]) {
    const captions = [this.contents.text(content, start, end)];
    if (content !== UNDEFINED) captions.push(this.data.buffers.contents[content].map(layer => this.contents.ranksText(layer[1])).join(" + "));
    const text = captions.find(caption => pen.measureText(caption).width < width - 8);
    if (!text) return;
    left = Math.max(left, LABELS);
    if (content !== UNDEFINED && this.contents.bands(content).length > 1) {
      pen.fillStyle = "rgb(255 255 255 / 0.85)";
      pen.fillRect(left + 2, y + 2, pen.measureText(text).width + 4, STRIP - 4);
    }
    pen.fillStyle = content === UNDEFINED ? FAINT : "#10151d";
    pen.fillText(text, left + 4, y + STRIP / 2 + 0.5);
  }

  // A wrong range is at least three pixels wide, however few its bytes.
  underlineWrong(pen, pieces, { expected, size }, y) {
    pen.fillStyle = ALARM;
    for (let due = 0; due < expected.length; due += 3) {
      for (let at = pieceAt(pieces, expected[due]); at < pieces.length && pieces[at] < expected[due + 1]; at += 3) {
        if (pieces[at + 2] === expected[due + 2]) continue;
        const [left, width] = this.extent(Math.max(pieces[at], expected[due]) / size, Math.min(pieces[at + 1], expected[due + 1]) / size);
        if (width >= 0) pen.fillRect(left, y, Math.max(width, 3), 3);
      }
    }
  }
}
