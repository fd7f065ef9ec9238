// The languages of the interface.

export const LANGUAGES = ["en", "zh-CN", "ja", "es", "de", "fr", "pt", "ru"] as const;
export type Language = (typeof LANGUAGES)[number];

/** Each name is in its own language, so that a user can find theirs whichever is active. */
export const LANGUAGE_NAMES: Record<Language, string> = {
  en: "English",
  "zh-CN": "简体中文",
  ja: "日本語",
  es: "Español",
  de: "Deutsch",
  fr: "Français",
  pt: "Português",
  ru: "Русский",
};

/** The first of a browser's preferred languages that Studio has, in any region's form. */
export function languageFor(preferred: readonly string[]): Language {
  const withoutRegion = (tag: string): string | undefined => tag.toLowerCase().split("-")[0];
  const matches = preferred.flatMap((tag) => LANGUAGES.filter((code) => withoutRegion(code) === withoutRegion(tag)));
  return matches[0] ?? "en";
}
