// Points the landing page's link at the game over HTTPS. web/landing_page.py inlines this file.

function updateLink() {
  // The token is in the path when an HTTPS link was typed without its scheme.
  const token = location.hash.slice(1) || location.pathname.replaceAll("/", "");
  const isValid = /^[\w-]+$/.test(token);
  const url = `https://${location.host}/${token}/`;
  // A browser that upgraded the link by itself has already shown its warning.
  if (isValid && location.protocol === "https:") return location.replace(url);
  if (isValid) document.getElementById("proceed")?.setAttribute("href", url);
  document.getElementById("instructions")?.toggleAttribute("hidden", !isValid);
  document.getElementById("incomplete")?.toggleAttribute("hidden", isValid);
}

addEventListener("hashchange", updateLink);
updateLink();
