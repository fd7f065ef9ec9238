import i18next from "i18next";
import { initReactI18next } from "react-i18next";
import { en } from "~/locales/en";
import { zhCN } from "~/locales/zh-CN";
import { preference } from "./remembered";

declare module "i18next" {
  interface CustomTypeOptions {
    resources: { translation: typeof en };
  }
}

export const LANGUAGES = ["en", "zh-CN"] as const;
/** Each in its own words, so that it can be found from any other. */
export const LANGUAGE_NAMES = { en: "English", "zh-CN": "简体中文" } as const;

export const language = preference("language", LANGUAGES, navigator.language.startsWith("zh") ? "zh-CN" : "en");

i18next.on("languageChanged", (code) => {
  document.documentElement.lang = code;
});
void i18next.use(initReactI18next).init({
  lng: language.get(),
  resources: { en: { translation: en }, "zh-CN": { translation: zhCN } },
  // React escapes, and a user's text is never a template.
  interpolation: { escapeValue: false, skipOnVariables: true },
});
language.subscribe(() => void i18next.changeLanguage(language.get()));
