// Sets up i18next. English is in the main bundle, and other languages are fetched when chosen.

import i18next from "i18next";
import { initReactI18next } from "react-i18next";
import { en } from "~/locales/en";
import { storedChoice } from "./storage";

declare module "i18next" {
  interface CustomTypeOptions {
    resources: { translation: typeof en };
  }
}

export const LANGUAGES = ["en", "zh-CN"] as const;
/** Each name is in its own language, so that a user can find theirs whichever is active. */
export const LANGUAGE_NAMES = { en: "English", "zh-CN": "简体中文" } as const;

export const language = storedChoice("language", LANGUAGES, navigator.language.startsWith("zh") ? "zh-CN" : "en");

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
    if (language.get() === "zh-CN") {
      const { zhCN } = await import("~/locales/zh-CN");
      i18next.addResourceBundle("zh-CN", "translation", zhCN);
    }
    await i18next.changeLanguage(language.get());
  } catch (error) {
    console.warn(error);
  }
}

language.subscribe(loadLanguage);
