// Each buffer as a strip coloured by source rank: what is expected, above what it holds.

const STRIP = 16, STRIP_GAP = 7;

class Strips extends Pane {
  open(data, contents) {
    this.data = data;
    this.contents = contents;
    this.makeRoomFor(data.buffers.strips.map(strip => this.callOf(strip) + this.label(strip)), 20);
    this.box.scrollTop = 0;
    this.choose("");
  }

  // Shows the buffers of one name, or with none all, the results first.
  choose(name) {
    const { strips } = this.data.buffers;
    this.chosen = name;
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

  // Undoes a zoom or a choice of buffers that could hide the bytes, and zooms in if they are too few to see.
  showBytes({ strip, start, end }) {
    this.choose(this.rows.some(row => row.number === strip) ? this.chosen : "");
    this.reveal(strip);
    const { size } = this.data.buffers.strips[strip], share = (end - start) / size;
    if (share > 0 && share * this.width < 4) this.look(start / size - 2 * share, 5 * share);
  }

  label(strip) { return `${this.data.words.rank} ${strip.rank} ${strip.name}`; }

  callOf(strip) { return strip.call === null || this.data.calls < 2 ? "" : `call ${strip.call + 1} `; }

  // The red line below a strip counts as a part of it.
  itemAt(x, y) {
    const row = this.rows[firstWhere(this.rows.length, at => this.rows[at].actual + STRIP + STRIP_GAP - 1 > y)];
    const share = this.shareAt(x);
    if (!row || y < row.top || x < this.gutter || share >= 1) return null;
    return { strip: row.number, offset: Math.floor(share * this.data.buffers.strips[row.number].size) };
  }

  // What the bytes around one byte hold, and on a second line what they should hold, if that differs.
  describe(byte) {
    const strip = this.data.buffers.strips[byte.strip], { expected } = strip;
    const pieces = this.contents.after(byte.strip, this.state.moves), at = pieceAt(pieces, byte.offset);
    const due = pieceAt(expected, byte.offset), isDue = expected[due] <= byte.offset;
    const start = Math.max(pieces[at], isDue ? expected[due] : 0);
    const end = Math.min(pieces[at + 1], isDue ? expected[due + 1] : Infinity);
    const span = spanText(this.callOf(strip) + this.label(strip), start, end, this.data.words.chunk);
    const text = `${span}: ${this.contents.text(pieces[at + 2], start, end)}`;
    if (!isDue || expected[due + 2] === pieces[at + 2]) return text;
    return `${text}\nexpected: ${this.contents.text(expected[due + 2], start, end)}`;
  }

  click(x, y) {
    const byte = this.itemAt(x, y);
    if (byte) this.events.showWriter(byte);
  }

  draw(pen, scrolled, width, height) {
    pen.translate(0, -scrolled);
    const first = firstWhere(this.rows.length, at => this.rows[at].actual + STRIP + STRIP_GAP > scrolled);
    for (let at = first; at < this.rows.length && this.rows[at].top < scrolled + height; at++) {
      const row = this.rows[at], strip = this.data.buffers.strips[row.number];
      pen.fillStyle = INK;
      if (!strip.expected.length) {
        this.writeIn(this.callOf(strip) + this.label(strip), 9, this.gutter - 12, row.actual + STRIP / 2);
      } else {
        this.writeIn(this.callOf(strip), 9, this.gutter - 60, row.top + STRIP / 2);
        this.writeIn(this.label(strip), 9, this.gutter - 50, row.actual + STRIP / 2);
        pen.textAlign = "right";
        pen.fillStyle = FAINT;
        pen.fillText("expected", this.gutter - 6, row.top + STRIP / 2);
        pen.fillText("actual", this.gutter - 6, row.actual + STRIP / 2);
        pen.textAlign = "left";
      }
      this.clipped(scrolled, () => this.drawStrip(pen, row, strip));
    }
  }

  drawStrip(pen, row, strip) {
    const frame = (start, end, color, dashes = []) => {
      const [left, width] = this.extent(start / strip.size, end / strip.size);
      pen.setLineDash(dashes);
      Object.assign(pen, { strokeStyle: color, lineWidth: 2 });
      if (width >= 0) pen.strokeRect(left, row.actual, Math.max(width, 2), STRIP);
    };
    this.drawPieces(pen, strip.expected, strip.size, row.top);
    this.drawPieces(pen, this.contents.after(row.number, this.state.moves), strip.size, row.actual);
    this.underlineWrong(pen, row, strip.size);
    const bytes = this.state.diagnostic?.bytes, write = this.contents.writes[this.state.selectedMove];
    if (write?.src === row.number) frame(write.srcStart, write.srcEnd, ACCENT, [4, 3]);
    if (write?.dst === row.number) frame(write.start, write.end, ACCENT);
    if (bytes?.strip === row.number) frame(bytes.start, bytes.end, ALARM);
  }

  drawPieces(pen, pieces, size, y) {
    let painted = -1;
    for (let at = pieceAt(pieces, this.from * size); at < pieces.length && pieces[at] <= this.to * size; at += 3) {
      const [left, width] = this.extent(pieces[at] / size, pieces[at + 1] / size), content = pieces[at + 2];
      if (Math.floor(left + width) === painted) continue;
      painted = Math.floor(left + width);
      const bands = content === UNDEFINED ? [BLANK] : this.contents.bands(content);
      const shown = Math.max(1, width - (width > 4));
      bands.forEach((color, band) => {
        pen.fillStyle = color;
        pen.fillRect(left, y + band * STRIP / bands.length, shown, STRIP / bands.length);
      });
      if (width > 14) this.drawCaption(pen, content, pieces[at], pieces[at + 1], [left, y, width]);
    }
  }

  drawCaption(pen, content, start, end, [left, y, width]) {
    const captions = [this.contents.text(content, start, end)];
    if (content !== UNDEFINED) {
      const ranks = this.data.buffers.contents[content].map(([, runs]) => this.contents.ranksText(runs)).join(" + ");
      captions.push(ranks, ranks.replace(/[a-z]+ /gi, ""));
    }
    const shownFrom = Math.max(left, this.gutter), room = left + width - shownFrom - 7;
    const text = captions.find(caption => pen.measureText(caption).width < room);
    if (!text) return;
    left = shownFrom;
    if (content !== UNDEFINED && this.contents.bands(content).length > 1) {
      pen.fillStyle = "rgb(255 255 255 / 0.85)";
      pen.fillRect(left + 2, y + 2, pen.measureText(text).width + 4, STRIP - 4);
    }
    pen.fillStyle = content === UNDEFINED ? FAINT : "#10151d";
    pen.fillText(text, left + 4, y + STRIP / 2 + 0.5);
  }

  // The mark is at least three pixels wide, however few its bytes.
  underlineWrong(pen, row, size) {
    pen.fillStyle = ALARM;
    for (const { start, end } of this.contents.wrongSoFar(row.number, this.state.moves)) {
      const [left, width] = this.extent(start / size, end / size);
      if (width >= 0) pen.fillRect(left, row.actual + STRIP + 1, Math.max(width, 3), 3);
    }
  }
}
