export type Theme = "system" | "light" | "dark";

export const getStoredTheme = () => (localStorage.getItem("theme") ?? "system") as Theme;

export function applyTheme(theme: Theme) {
  localStorage.setItem("theme", theme);
  document.documentElement.dataset.theme = theme;
}
