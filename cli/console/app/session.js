// The token. It lives as long as the tab, and never stays in the address.

const KEY = "lazaretto.token";

export const token = () => sessionStorage.getItem(KEY);

/** @param {string} value */
export const keepToken = (value) => sessionStorage.setItem(KEY, value);

/** Whether the address held one. */
export function takeTokenFromAddress() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given === null) return false;
  keepToken(given);
  history.replaceState(null, "", location.pathname);
  return true;
}

export function signOut() {
  sessionStorage.removeItem(KEY);
  location.reload();
}
