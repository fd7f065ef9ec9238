/** The addresses that open without a login, and outside the shell. Each also has its route in the router. */
export const PUBLIC_PAGES = ["/invitation", "/sign-in", "/sign-in/callback", "/shared"];
