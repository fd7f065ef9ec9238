import i18next from "i18next";
import { initReactI18next } from "react-i18next";
import { en } from "~/locales/en";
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
  lng: "en",
  resources: { en: { translation: en } },
  // React escapes, and a user's text is never a template.
  interpolation: { escapeValue: false, skipOnVariables: true },
});

/** If its texts cannot be fetched, the language stays as it was. */
export async function loadLanguage(): Promise<void> {
  try {
    if (language.get() === "zh-CN")
      i18next.addResourceBundle("zh-CN", "translation", (await import("~/locales/zh-CN")).zhCN);
    await i18next.changeLanguage(language.get());
  } catch (error) {
    console.warn(error);
  }
}

language.subscribe(loadLanguage);
