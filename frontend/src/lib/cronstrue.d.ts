// Importing one of these adds its language to cronstrue. They export nothing.
declare module "cronstrue/locales/*" {}
