// Three witnesses, and policies about them that no verifier may take.

import { publisher } from "./answers.js";
import { Witness } from "./publisher.js";

export const [north, south, west] = ["north", "south", "west"].map((name) => new Witness(`${name}.example.net`));
export const WITNESSES = `witness N ${north.verifierKey}\nwitness S ${south.verifierKey}\nwitness W ${west.verifierKey}\n`;

const logKey = publisher.listed().verifierKey;

export const FAULTY_POLICIES = [
  ["", "exactly one line `quorum NAME`"],
  [`${WITNESSES}quorum N\nquorum S\n`, "exactly one line `quorum NAME`"],
  [`quorum N\n${WITNESSES}`, "line 1: no earlier line defines N"],
  [`${WITNESSES}quorum\u00a0N\n`, "line 4: write `log KEY [URL]`"],
  [`${WITNESSES}witness again ${north.verifierKey}\n`, "line 4: this witness's key is listed already"],
  [`witness N ${logKey}\n`, "line 1: that is no witness's"],
  [`witness N other${north.verifierKey}\n`, "line 1: that is no witness's"],
  [`log ${north.verifierKey}\n`, "line 1: that is no log's"],
  [`log ${logKey}\nlog ${logKey}\n`, "line 2: this log's key is listed already"],
  [`witness none ${north.verifierKey}\n`, "line 1: the name none is taken"],
  [`${WITNESSES}group N any S\n`, "line 4: the name N is taken"],
  [`${WITNESSES}group two 2 N N\n`, "line 4: N is a member already"],
  [`${WITNESSES}group one any N\ngroup two 2 one N\n`, "line 5: N is a member already"],
  [`${WITNESSES}group some 0 N S\n`, "line 4: a group needs"],
  [`${WITNESSES}group some 3 N S\n`, "line 4: a group needs"],
  [`${WITNESSES}group some all\n`, "line 4: a group needs"],
].map(([policy, problem]) => ({ policy, problem }));
