// The box below the teams ticks them all.
document.addEventListener("change", ({ target }) => {
  if (target.id !== "all-teams") return;
  for (const box of document.querySelectorAll("input[form=remove-teams]")) box.checked = target.checked;
});
