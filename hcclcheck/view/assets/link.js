// The place in the report, kept in the address as `#case=2&diagnostic=1&step=40`. A reload or a link returns to it.

// Parts that are null are left out.
function writeLink(place) {
  const hash = `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value !== null))}`;
  if (hash !== location.hash) history.replaceState(null, "", hash);
}

// The parts that are whole numbers.
function readLink() {
  const parts = Array.from(new URLSearchParams(location.hash.slice(1))).filter(([, value]) => /^\d+$/.test(value));
  return Object.fromEntries(parts.map(([name, value]) => [name, Number(value)]));
}
