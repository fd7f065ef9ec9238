import { access } from "./access";
import { accounts } from "./accounts";
import { activeAgents } from "./active-agents";
import { agents } from "./agents";
import { analytics } from "./analytics";
import { approvals } from "./approvals";
import { audit } from "./audit";
import { backends } from "./backends";
import { board } from "./board";
import { budgets } from "./budgets";
import { caseChecks } from "./case-checks";
import { changes } from "./changes";
import { chat } from "./chat";
import { common } from "./common";
import { connect } from "./connect";
import { crews } from "./crews";
import { dashboard } from "./dashboard";
import { sessionDebugger } from "./debugger";
import { dispatches } from "./dispatches";
import { docs } from "./docs";
import { files } from "./files";
import { git } from "./git";
import { hermesConfig } from "./hermes-config";
import { hermesSetup } from "./hermes-setup";
import { inbox } from "./inbox";
import { jobs } from "./jobs";
import { knowledge } from "./knowledge";
import { learning } from "./learning";
import { logs } from "./logs";
import { memory } from "./memory";
import { missions } from "./missions";
import { modes } from "./modes";
import { phone } from "./phone";
import { preferences } from "./preferences";
import { previews } from "./previews";
import { profiles } from "./profiles";
import { projects } from "./projects";
import { replays } from "./replays";
import { revisions } from "./revisions";
import { rights } from "./rights";
import { rooms } from "./rooms";
import { search } from "./search";
import { sessions } from "./sessions";
import { sharing } from "./sharing";
import { shell } from "./shell";
import { skills } from "./skills";
import { snippets } from "./snippets";
import { sql } from "./sql";
import { storage } from "./storage";
import { suites } from "./suites";
import { tasks } from "./tasks";
import { terminal } from "./terminal";
import { triggers } from "./triggers";
import { viewers } from "./viewers";
import { voice } from "./voice";
import { work } from "./work";

export const en = {
  ...access,
  ...accounts,
  ...activeAgents,
  ...agents,
  ...analytics,
  ...approvals,
  ...audit,
  ...backends,
  ...budgets,
  ...caseChecks,
  ...changes,
  ...chat,
  ...common,
  ...connect,
  ...crews,
  ...dashboard,
  ...sessionDebugger,
  ...dispatches,
  ...docs,
  ...files,
  ...git,
  ...hermesConfig,
  ...hermesSetup,
  ...inbox,
  ...jobs,
  ...knowledge,
  ...learning,
  ...logs,
  ...memory,
  ...missions,
  ...modes,
  ...phone,
  ...preferences,
  ...previews,
  ...profiles,
  ...projects,
  ...replays,
  ...revisions,
  ...rights,
  ...search,
  ...rooms,
  ...sessions,
  ...sharing,
  ...shell,
  ...skills,
  ...snippets,
  ...sql,
  ...storage,
  ...suites,
  ...tasks,
  ...board,
  ...terminal,
  ...triggers,
  ...viewers,
  ...voice,
  ...work,
} as const;
