// Ends a sign-in: the server's last page loads this with the key of the new session.

import { keep, recall } from "./tab.js";

keep("key", document.querySelector("script[data-token]").dataset.token);
const place = new URL("../..", import.meta.url);
place.hash = recall("place") ?? "";
keep("place", null);
location.replace(place);
