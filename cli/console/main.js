// Shows the console to a reviewer, and the sign-in form to anyone else.

import { identify } from "./app/api.js";
import { applyPreferences } from "./app/preferences.js";
import { takeTokenFromAddress, token } from "./app/session.js";
import { showShell } from "./app/shell.js";
import { showSignIn } from "./app/sign-in.js";

applyPreferences();
takeTokenFromAddress();
// A link pasted into an open console changes only the fragment, which loads nothing.
addEventListener("hashchange", (event) => {
  if (!takeTokenFromAddress()) return;
  event.stopImmediatePropagation();
  location.reload();
});

const known = token();
if (known) identify(known).then(showShell, showSignIn);
else showSignIn();
