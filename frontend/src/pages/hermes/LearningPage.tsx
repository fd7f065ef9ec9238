import { BrainIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Page } from "~/app/shell/Page";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import { ProposalCard } from "~/features/learning/ProposalCard";
import { proposalsQuery } from "~/features/learning/queries";
import { ReviewSwitch } from "~/features/learning/ReviewSwitch";
import { ProfileSelect } from "./ProfileSelect";
import { useProfile } from "./profileParam";
import { RequireHome } from "./RequireHome";

export function LearningPage(): ReactNode {
  const { t } = useTranslation();
  const profile = useProfile();
  const query = useQuery(proposalsQuery);

  return (
    <Page actions={<ProfileSelect />}>
      <RequireHome>
        <ReviewSwitch profile={profile} />
        <section>
          <SectionHeader title={t("learning.waiting")} />
          <QueryState query={query}>
            {(proposals) => (
              <div className="grid grid-cols-1 gap-3">
                {proposals.length === 0 && (
                  <EmptyState icon={BrainIcon} title={t("learning.empty")} description={t("learning.emptyDetail")} />
                )}
                <ShowMoreList items={proposals}>
                  {(proposal) => <ProposalCard key={proposal.id} proposal={proposal} />}
                </ShowMoreList>
              </div>
            )}
          </QueryState>
        </section>
      </RequireHome>
    </Page>
  );
}
