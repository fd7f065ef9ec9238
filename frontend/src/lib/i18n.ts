// Sets up i18next. English is in the main bundle, and other languages are fetched when chosen.

import i18next from "i18next";
import { initReactI18next } from "react-i18next";
import { en } from "~/locales/en";
import { LANGUAGES, languageFor } from "./languages";
import { storedChoice } from "./storage";

declare module "i18next" {
  interface CustomTypeOptions {
    resources: { translation: typeof en };
  }
}

/** Each translation, with the words that describe a cron expression in it. */
const FETCHERS = {
  "zh-CN": () => [import("~/locales/zh-CN.json"), import("cronstrue/locales/zh_CN")] as const,
  ja: () => [import("~/locales/ja.json"), import("cronstrue/locales/ja")] as const,
  es: () => [import("~/locales/es.json"), import("cronstrue/locales/es")] as const,
  de: () => [import("~/locales/de.json"), import("cronstrue/locales/de")] as const,
  fr: () => [import("~/locales/fr.json"), import("cronstrue/locales/fr")] as const,
  pt: () => [import("~/locales/pt.json"), import("cronstrue/locales/pt_BR")] as const,
  ru: () => [import("~/locales/ru.json"), import("cronstrue/locales/ru")] as const,
};

export const language = storedChoice("language", LANGUAGES, languageFor(navigator.languages));

i18next.on("languageChanged", (code) => {
  document.documentElement.lang = code;
});
void i18next.use(initReactI18next).init({
  lng: "en",
  resources: { en: { translation: en } },
  // React already escapes values. `skipOnVariables` stops a user's text from being read as a template.
  interpolation: { escapeValue: false, skipOnVariables: true },
});

/** If its texts cannot be fetched, the language stays as it was. */
export async function loadLanguage(): Promise<void> {
  try {
    const code = language.get();
    if (code !== "en") {
      const [texts] = await Promise.all(FETCHERS[code]());
      i18next.addResourceBundle(code, "translation", texts.default);
    }
    // Another language may have been chosen meanwhile.
    if (code === language.get()) await i18next.changeLanguage(code);
  } catch (error) {
    console.warn(error);
  }
}

language.subscribe(loadLanguage);
