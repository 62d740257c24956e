// The page and its filters, kept in the fragment so that links and Back work.

/** @returns {Route} */
export function route() {
  const [, page, id, query] = /^(?:#\/(\w*)(?:\/(\w+))?\??(.*))?/.exec(location.hash) ?? [];
  return { page, id, params: Object.fromEntries(new URLSearchParams(query)) };
}

/** @param {string} path @param {Record<string, string>} [params] */
export function address(path, params = {}) {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value));
  return `#/${path}${query.size ? `?${query}` : ""}`;
}

/** Notes filters that the page has applied itself. @param {Record<string, string>} params */
export function noteFilters(params) {
  const next = address(route().page, params);
  if (next !== location.hash) history.pushState(null, "", next);
}
