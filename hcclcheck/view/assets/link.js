// The place in the report, kept in the address as `#case=2&diagnostic=1&step=40`. A reload or a link returns to it.

// Browsers refuse a page that changes its address too often, as a drag or a held key would.
const LINK_DELAY_MS = 120;
let linkTimer;

// Parts that are null are left out.
function writeLink(place) {
  const hash = `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value !== null))}`;
  clearTimeout(linkTimer);
  linkTimer = hash === location.hash ? null : setTimeout(() => {
    history.replaceState(null, "", hash);
    linkTimer = null;
  }, LINK_DELAY_MS);
}

// Of the parts that should be whole numbers, only those that are.
function readLink() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const numbers = Array.from(parts).filter(([, value]) => /^\d+$/.test(value));
  return {
    ...Object.fromEntries(numbers.map(([name, value]) => [name, Number(value)])),
    zoom: parts.get("zoom"), bytes: parts.get("bytes"), buffer: parts.get("buffer"),
  };
}
