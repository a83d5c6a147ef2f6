// The line of text below each picture.

const TASK_HINT = "Point at a task to read it. Click a move to see the buffers after it. Click a rank to fold it.";
const BYTES_HINT = "Point at a strip to read it. Click it to find the task that wrote there.";
const MOST_LINKS = 4;

function taskText(task, tasks, state) {
  const { timing } = tasks.data, leg = tasks.legOf.get(task), remarks = [];
  if (tasks.lacksPost(task)) remarks.push("never finishes: the trace has no post for it");
  else if (tasks.stuck.has(task)) remarks.push("never finishes");
  else if (!tasks.hasRun(task, state.moves)) remarks.push("not run yet");
  if (state.showPath && leg !== undefined) {
    const time = timeText(timing.end[task] - tasks.path[leg].start);
    remarks.push(`critical path, ${leg + 1} of ${tasks.path.length}: adds ${time}`);
  } else if (timing) {
    remarks.push(`${timeText(timing.start[task])} to ${timeText(timing.end[task])}`);
  }
  return `${tasks.fullPlace(task)}  ${tasks.action(task)}${remarks.length ? `  (${remarks.join("; ")})` : ""}`;
}

function showTask(task, tasks, state, goTo) {
  const box = byId("detail");
  const text = task === null ? state.notice || TASK_HINT : taskText(task, tasks, state);
  // A link that is made anew would lose the focus, or a click that has begun.
  const key = `${state.at} ${task === state.selected} ${text}`;
  if (box.dataset.key === key) return;
  box.dataset.key = key;
  box.replaceChildren(text);
  if (task === null) return;
  const links = (task === state.selected ? tasks.partners(task) : []).slice(0, MOST_LINKS).map((other, at) => {
    const words = `go to the ${tasks.kind(other).name} at ${tasks.fullPlace(other)}`;
    return button("", () => goTo(other), at ? words : `G: ${words}`);
  });
  if (links.length) box.append("\n", ...links);
}

function showProgress(tasks, moves) {
  const last = tasks.writes[moves - 1];
  const call = last && tasks.data.calls > 1 ? `, in call ${tasks.calls[last.task] + 1} of ${tasks.data.calls}` : "";
  byId("cursor").value = moves;
  byId("progress").textContent = `after move ${moves} of ${tasks.writes.length}${call}`;
}
