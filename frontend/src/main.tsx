import { QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import { StrictMode } from "react";
import { createPortal } from "react-dom";
import { createRoot } from "react-dom/client";
import { Toasts } from "~/components/Toasts";
import { applyAppearance } from "~/lib/appearance";
import { loadLanguage } from "~/lib/i18n";
import { queryClient } from "~/lib/queries";
import { shieldInputMethods } from "~/lib/shortcuts";
import { router } from "~/routes/router";
import "~/styles/app.css";

applyAppearance();
shieldInputMethods();
await loadLanguage();

const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <StrictMode>
      <QueryClientProvider client={queryClient}>
        <RouterProvider router={router} />
        {createPortal(<Toasts />, document.body)}
      </QueryClientProvider>
    </StrictMode>,
  );
}
