// Asks for a token, which is kept until the tab closes.
import { savedToken, saveToken } from "./api.js";
import { make } from "./dom.js";

/**
 * @param {() => void} retry
 * @returns {View}
 */
export function login(retry) {
  const token = make("input", {
    type: "password",
    "aria-label": "Token",
    required: "",
    pattern: "\\s*[!-~]+\\s*",
  });
  const element = make(
    "form",
    { class: "card welcome" },
    make("h2", {}, "This daemon needs a token"),
    make(
      "p",
      {},
      savedToken() ? "It does not know the one that was given." : "One with the role read is enough.",
    ),
    make("div", { class: "controls" }, token, make("button", {}, "Open")),
  );
  element.onsubmit = (event) => {
    event.preventDefault();
    saveToken(token.value.trim());
    retry();
  };
  return { element, run: () => token.focus() };
}
