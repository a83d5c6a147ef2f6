// The rows of the timeline. An open stream has a row of its own; folded streams share one.

class Rows {
  constructor(tasks) {
    this.tasks = tasks;
    this.fold([]);
  }

  // Folds these streams and opens all others. Neighbours share a row, unless a rank of theirs is partly open.
  fold(streams) {
    this.folded = new Set(streams);
    this.list = [];
    this.numberOf = new Map();
    const openRanks = new Set(this.tasks.streams.filter(stream => !this.folded.has(stream)).map(({ rank }) => rank));
    for (const stream of this.tasks.streams) {
      const last = this.list.at(-1), isFolded = this.folded.has(stream), lastRank = last?.streams.at(-1).rank;
      const mayShare = lastRank === stream.rank || !(openRanks.has(lastRank) || openRanks.has(stream.rank));
      if (isFolded && last?.isFolded && mayShare) last.streams.push(stream);
      else this.list.push({ isFolded, rank: stream.rank, streams: [stream] });
      this.numberOf.set(stream, this.list.length - 1);
    }
  }

  keepOnly(tasks) {
    this.folded = new Set(this.tasks.streams);
    this.openFor(tasks);
  }

  openFor(tasks) { this.open(tasks.map(task => this.tasks.stream(task))); }

  open(streams) {
    streams.forEach(stream => this.folded.delete(stream));
    this.fold(this.folded);
  }

  // A folded row opens. An open one folds, with the rest of its rank.
  toggle(row) {
    if (row.isFolded) this.open(row.streams);
    else this.fold([...this.folded, ...this.tasks.streams.filter(stream => stream.rank === row.rank)]);
  }

  of(task) { return this.numberOf.get(this.tasks.stream(task)); }

  isFolded(task) { return this.folded.has(this.tasks.stream(task)); }

  label({ isFolded, rank, streams }) {
    if (!isFolded) return `▾ ${streams[0].name}`;
    const word = this.tasks.data.words.rank, lastRank = streams.at(-1).rank;
    return lastRank === rank ? `▸ ${word} ${rank}` : `▸ ${word}s ${rank}-${lastRank}`;
  }
}
