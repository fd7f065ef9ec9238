import { QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import { StrictMode } from "react";
import { createPortal } from "react-dom";
import { createRoot } from "react-dom/client";
import { router } from "~/app/router";
import { Toasts } from "~/components/ui/Toasts";
import { queryClient } from "~/lib/api/queries";
import { applyAppearance } from "~/lib/appearance";
import { loadLanguage } from "~/lib/i18n";
import { ignoreCompositionKeys } from "~/lib/inputMethod";
import { onNotificationTap } from "~/lib/serviceWorker";
import "~/styles/app.css";

applyAppearance();
ignoreCompositionKeys();
onNotificationTap((path) => router.history.push(path));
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
