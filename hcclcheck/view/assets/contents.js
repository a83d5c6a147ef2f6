// What each buffer holds after any number of moves. Pieces are flat arrays: start, end, content, start, end, ...

const UNDEFINED = -1;
const MOST_BANDS = 16;

function rankColor(rank, ranks) {
  // Red is left for what is wrong.
  return `hsl(${30 + (170 + rank * 280 / ranks) % 280} 68% ${rank % 2 ? 76 : 62}%)`;
}

function spanText(name, start, end, chunk) {
  if (!chunk || start % chunk || end % chunk) return `${name}[0x${start.toString(16)},0x${end.toString(16)})`;
  const first = start / chunk, last = end / chunk - 1;
  return first === last ? `${name} chunk ${first}` : `${name} chunks ${first}-${last}`;
}

function pieceAt(pieces, offset) {
  return 3 * firstWhere(pieces.length / 3, at => pieces[3 * at + 1] > offset);
}

class Contents {
  constructor(data) {
    this.data = data;
    this.writes = data.buffers.writes.map(([task, src, srcStart, srcEnd, dst, pieces]) =>
      ({ task, src, srcStart, srcEnd, dst, pieces, start: pieces[0], end: pieces.at(-2) }));
    this.writesTo = data.buffers.strips.map(() => []);
    this.writes.forEach((write, number) => this.writesTo[write.dst].push(number));
    this.known = new Map();
    this.bandsOf = new Map();
    this.wrongIn = new Map();
  }

  // Going forward carries on from the last answer; going back starts afresh.
  after(strip, moves) {
    const numbers = this.writesTo[strip], due = firstWhere(numbers.length, at => numbers[at] >= moves);
    let state = this.known.get(strip);
    if (!state || state.done > due) state = { done: 0, pieces: this.data.buffers.strips[strip].initial.slice() };
    for (; state.done < due; state.done++) {
      state.pieces = Contents.overwritten(state.pieces, this.writes[numbers[state.done]].pieces);
    }
    this.known.set(strip, state);
    return state.pieces;
  }

  static overwritten(pieces, written) {
    const start = written[0], end = written[written.length - 2];
    const first = pieceAt(pieces, start), last = pieceAt(pieces, end);
    const head = pieces[first] < start ? [pieces[first], start, pieces[first + 2]] : [];
    if (last < pieces.length) pieces[last] = end;
    if (written.length > 3000) return pieces.slice(0, first).concat(head, written, pieces.slice(last));
    pieces.splice(first, last - first, ...head, ...written);
    return pieces;
  }

  // The last move so far that wrote a byte, or -1.
  lastWrite(strip, offset, moves) {
    const wrote = number => number < moves && this.writes[number].start <= offset && offset < this.writes[number].end;
    return this.writesTo[strip].findLast(wrote) ?? -1;
  }

  // The ranges of a strip that are wrong after the last move.
  wrongRanges(strip) {
    if (this.wrongIn.has(strip)) return this.wrongIn.get(strip);
    const { expected } = this.data.buffers.strips[strip], pieces = this.after(strip, Infinity), ranges = [];
    for (let due = 0; due < expected.length; due += 3) {
      const [from, to, required] = expected.slice(due, due + 3);
      for (let at = pieceAt(pieces, from); at < pieces.length && pieces[at] < to; at += 3) {
        const [start, end, content] = pieces.slice(at, at + 3);
        if (content !== required) ranges.push({ start: Math.max(start, from), end: Math.min(end, to), content });
      }
    }
    this.wrongIn.set(strip, ranges);
    return ranges;
  }

  // Those of them that hold their last, wrong content already.
  wrongSoFar(strip, moves) {
    const ranges = this.wrongRanges(strip), pieces = this.after(strip, moves);
    return ranges.filter(({ start, content }) => pieces[pieceAt(pieces, start) + 2] === content);
  }

  // One colour for each rank in a content, or for an even sample of them.
  bands(content) {
    if (!this.bandsOf.has(content)) {
      const ranks = this.data.buffers.contents[content].flatMap(([, runs]) =>
        runs.flatMap(([first, past]) => Array.from({ length: past - first }, (_, at) => first + at)));
      const count = Math.min(ranks.length, MOST_BANDS);
      const shown = Array.from({ length: count }, (_, at) => ranks[Math.floor(at * ranks.length / count)]);
      this.bandsOf.set(content, shown.map(rank => rankColor(rank, this.data.ranks)));
    }
    return this.bandsOf.get(content);
  }

  ranksText(runs) {
    const listed = runs.slice(0, 8).map(([first, past]) => past - first > 1 ? `${first}-${past - 1}` : first);
    const several = runs.length > 1 || runs[0][1] - runs[0][0] > 1;
    return `${this.data.words.rank}${several ? "s" : ""} ${listed.join(", ")}${runs.length > 8 ? ", …" : ""}`;
  }

  text(content, start, end) {
    if (content === UNDEFINED) return "undefined";
    const layers = this.data.buffers.contents[content], chunk = this.data.words.chunk;
    if (!layers.length) return "zeros";
    const told = layers.map(([shift, runs]) =>
      `${spanText("input", start + shift, end + shift, chunk)} of ${this.ranksText(runs)}`);
    return told.join(" + ") + (this.bands(content).length > 1 ? ", reduced" : "");
  }
}
