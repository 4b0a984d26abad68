import { beforeAll, describe, expect, test } from "vitest";
import {
  filterPartsByType,
  findPart,
  getMessageReceipts,
  sendAndWaitForResponse,
  submitDecisionAndWait,
} from "../../support/discuss.ts";
import { setUpScriptedModel } from "../../support/model.ts";
import { createTeam } from "../../support/team.ts";
import { getCommentBodies, getTask } from "../support/tasks.ts";

const createSampleTeam = () => createTeam({ sampleData: true });
const getStatusLabel = async (member, code) => (await getTask(member, code)).status.label;
const getToolNames = (response) => filterPartsByType(response, "tool_activity").map((part) => part.public_name);
const addTask = (member, title, fields = {}) =>
  member.requestOk("POST W/tasks", { project_id: "ASG", title, ...fields });

describe("moving a Task", () => {
  test("makes one tool call, and returns a Current Task card and a receipt that names the agent and the member", async () => {
    const member = await createSampleTeam();
    const model = await setUpScriptedModel(member);
    const response = await sendAndWaitForResponse(member, "Move ASG-1 to Done.");
    const task = await getTask(member, "ASG-1");
    expect(task.status.label).toBe("Done");
    expect(getToolNames(response)).toEqual(["task_update"]);
    expect(getMessageReceipts(response)).toMatchObject([
      {
        tool: "task_update",
        state: "committed",
        actor_name: "Discuss agent",
        initiator_actor_id: member.membershipId,
        resource_id: task.id,
        revision: task.revision,
      },
    ]);
    expect(findPart(response, "task_result")).toMatchObject({
      task_code: "ASG-1",
      observed_revision: task.revision,
      reason: "updated",
    });
    expect(findPart(response, "entity_references").references).toMatchObject([{ kind: "task", locator: "ASG-1" }]);
    expect(await model.getRequests()).toEqual([]);
    expect((await member.requestOk("GET W/usage")).items).toEqual([]);
  });

  test("accepts common phrasings, case-insensitively", async () => {
    const member = await createSampleTeam();
    await addTask(member, "Add export to CSV");
    const phrasings = [
      ["move asg-1 to done", "Done"],
      ["Please move ASG-1 back to To Do", "Todo"],
      ["MARK ASG-1 AS DONE!", "Done"],
      ["set the status of ASG-1 to in review", "In Review"],
      ["mark asg-1 done, thanks", "Done"],
      ["Put ASG-1 in progress", "In Progress"],
      ["put ASG-1 in the backlog", "Backlog"],
      ['Change ASG-1 status to "Todo"', "Todo"],
      ["Move task #ASG-1 from Todo to the In Review column", "In Review"],
      ["mark ASG-1 as completed", "Done"],
      ["Move the launch announcement to review", "In Review"],
      ["Cancel ASG-1", "Cancelled"],
      ["reopen ASG-1", "Todo"],
      ["Start working on ASG-1", "In Progress"],
      ["I'd like you to move ASG-1 to In Review", "In Review"],
      ["Go ahead and close ASG-1", "Done"],
      ['Move "Write the launch announcement" to Todo', "Todo"],
      ["move the launch announcement task to in progress", "In Progress"],
    ];
    for (const [text, status] of phrasings) {
      await sendAndWaitForResponse(member, text);
      expect(await getStatusLabel(member, "ASG-1"), text).toBe(status);
    }
    for (const [text, status] of [
      ["Move Add export to CSV to Done", "Done"],
      ["Move Add export to CSV to To Do", "Todo"],
    ]) {
      expect(getMessageReceipts(await sendAndWaitForResponse(member, text))[0]?.after.status, text).toBe(status);
    }
  });

  test("a question, a negation or a condition never changes anything", async () => {
    const member = await createSampleTeam();
    const { revision } = await getTask(member, "ASG-1");
    for (const text of [
      "Move ASG-1 to Done?",
      "Should I move ASG-1 to Done",
      "Don't move ASG-1 to Done",
      "Do not comment on ASG-1: hello",
      "never mark ASG-1 as done",
      "Mark ASG-1 not done",
      "Move ASG-1 to Done if the tests pass",
      "Move ASG-1 to Done tomorrow",
      'Sam said "Move ASG-1 to Done"',
      "How do I undo",
    ]) {
      expect(getMessageReceipts(await sendAndWaitForResponse(member, text)), text).toEqual([]);
    }
    expect((await getTask(member, "ASG-1")).revision).toBe(revision);
  });

  test.each([
    ["Can you move ASG-2 to Done?", { status: { label: "Done" } }],
    ["Could you mark the sign-up form task as done, please?", { status: { label: "Done" } }],
    ["I finished ASG-2", { status: { label: "Done" } }],
    ["asg-2 -> done", { status: { label: "Done" } }],
    ["ASG-2 is done", { status: { label: "Done" } }],
    ["Can you rename ASG-2 to Mend the form?", { title: "Mend the form" }],
    ["Set ASG-2 due 2031-05-06", { due_on: "2031-05-06" }],
    ["ASG-2 is due Friday", { due_on: expect.toSatisfy((day) => new Date(day).getUTCDay() === 5) }],
  ])("G5: with no model, “%s” is proposed, and applied once approved", async (text, expected) => {
    const member = await createSampleTeam();
    const taskBefore = await getTask(member, "ASG-2");
    const interactionResponse = await sendAndWaitForResponse(member, text);
    expect(await getTask(member, "ASG-2")).toEqual(taskBefore);
    await submitDecisionAndWait(member, interactionResponse, "approve");
    expect(await getTask(member, "ASG-2")).toMatchObject(expected);
  });

  test("G5: a comment or undo phrased as a question also requires confirmation", async () => {
    const member = await createSampleTeam();
    await sendAndWaitForResponse(member, "Move ASG-1 to Done");
    expect(findPart(await sendAndWaitForResponse(member, "Can you undo that?"), "suggestions").suggestions).toEqual([
      "undo that",
    ]);
    expect(await getStatusLabel(member, "ASG-1")).toBe("Done");
    const interactionResponse = await sendAndWaitForResponse(member, "Could you add a note to ASG-6: is this ready?");
    expect(getMessageReceipts(interactionResponse)).toEqual([]);
    await submitDecisionAndWait(member, interactionResponse, "approve");
    expect((await getCommentBodies(member, "ASG-6")).at(-1)).toBe("is this ready?");
  });

  test("an ambiguous name prompts a clarification, and only the selected Task moves", async () => {
    const member = await createSampleTeam();
    const [firstTask, secondTask] = [
      await addTask(member, "Renew certificate"),
      await addTask(member, "Renew certificate"),
    ];
    const interactionResponse = await sendAndWaitForResponse(member, "Move renew certificate to Done");
    const question = findPart(interactionResponse, "interaction");
    expect(question).toMatchObject({ kind: "clarification", state: "open" });
    expect(question.options.map(({ id }) => id).sort()).toEqual([firstTask.code, secondTask.code].sort());
    expect(getMessageReceipts(interactionResponse)).toEqual([]);
    expect(getMessageReceipts(await submitDecisionAndWait(member, interactionResponse, secondTask.code))).toHaveLength(
      1,
    );
    expect([await getStatusLabel(member, firstTask.code), await getStatusLabel(member, secondTask.code)]).toEqual([
      "Todo",
      "Done",
    ]);
  });

  test("an unknown Task or status is reported, or the request falls back to the model if one is connected", async () => {
    const member = await createSampleTeam();
    expect((await sendAndWaitForResponse(member, "Move ASG-999 to Done")).content).toContain("not found");
    expect((await sendAndWaitForResponse(member, "Move ASG-1 to Shipped")).content).toContain(
      "The statuses are Backlog",
    );
    await setUpScriptedModel(member, ["Sure, next topic."]);
    expect(await sendAndWaitForResponse(member, "Move on to the next topic")).toMatchObject({
      content: "Sure, next topic.",
      parts: [],
    });
  });

  test("“it” resolves to the Task that the message was sent from, and is never guessed", async () => {
    const member = await createSampleTeam();
    expect((await sendAndWaitForResponse(member, "Move it to Done")).content).toContain("Which Task");
    await sendAndWaitForResponse(member, "Move it to Done", {
      context: { surface: "task", active_entity: { kind: "task", id: "ASG-2" } },
    });
    expect(await getStatusLabel(member, "ASG-2")).toBe("Done");
  });

  test("Discuss is limited to the member's permissions", async () => {
    const owner = await createSampleTeam();
    const response = await sendAndWaitForResponse(await owner.invite("viewer"), "Move ASG-1 to Done");
    expect(response.content).toContain("role");
    expect(findPart(response, "task_result")).toBeUndefined();
    expect(await getStatusLabel(owner, "ASG-1")).toBe("In Progress");
  });
});

describe("commenting", () => {
  test("posts exactly the text after the name", async () => {
    const member = await createSampleTeam();
    const { code } = await addTask(member, "Renew certificate");
    const cases = [
      [`Comment on ${code}: Task delivered.`, "Task delivered."],
      [`add a comment to ${code.toLowerCase()}: Is it ready? Don't move it: wait`, "Is it ready? Don't move it: wait"],
      [`Please comment on ${code} saying remind me tomorrow`, "remind me tomorrow"],
      [`Comment "Looks good" on ${code}`, "Looks good"],
      ["Comment on renew certificate: Line one\n\n- line two", "Line one\n\n- line two"],
    ];
    for (const [text] of cases) await sendAndWaitForResponse(member, text);
    expect(await getCommentBodies(member, code)).toEqual(cases.map(([, body]) => body));
  });

  test("asks for the comment text when it is missing", async () => {
    const member = await createSampleTeam();
    const interactionResponse = await sendAndWaitForResponse(member, "Comment on ASG-6");
    expect(findPart(interactionResponse, "interaction")).toMatchObject({
      kind: "clarification",
      allow_free_text: true,
    });
    await submitDecisionAndWait(member, interactionResponse, "Here it is");
    expect((await getCommentBodies(member, "ASG-6")).at(-1)).toBe("Here it is");
  });
});

describe("undo", () => {
  test("reverts the last move once, with a separate receipt", async () => {
    const member = await createSampleTeam();
    const [moveReceipt] = getMessageReceipts(await sendAndWaitForResponse(member, "Move ASG-1 to Done"));
    const [undoReceipt] = getMessageReceipts(await sendAndWaitForResponse(member, "undo that"));
    expect(undoReceipt.operation_id).not.toBe(moveReceipt.operation_id);
    expect(await getStatusLabel(member, "ASG-1")).toBe("In Progress");
    for (const undoCommand of ["Undo", `/undo ${moveReceipt.operation_id}`])
      expect(getMessageReceipts(await sendAndWaitForResponse(member, undoCommand))).toEqual([]);
    expect(await getStatusLabel(member, "ASG-1")).toBe("In Progress");
  });

  test("is rejected after the Task has changed, and for a comment", async () => {
    const member = await createSampleTeam();
    expect((await sendAndWaitForResponse(member, "undo")).content).toContain("no recent change");
    await sendAndWaitForResponse(member, "Move ASG-1 to Done");
    await member.requestOk("PATCH W/tasks/ASG-1", { status: "In Review" });
    expect((await sendAndWaitForResponse(member, "undo")).content).toContain("changed");
    await sendAndWaitForResponse(member, "Move ASG-2 to Done");
    await sendAndWaitForResponse(member, "Comment on ASG-3: hello");
    expect(getMessageReceipts(await sendAndWaitForResponse(member, "undo"))).toEqual([]);
    expect([await getStatusLabel(member, "ASG-1"), await getStatusLabel(member, "ASG-2")]).toEqual([
      "In Review",
      "Done",
    ]);
  });
});

describe("questions with no model", () => {
  const team = {};
  beforeAll(async () => {
    team.owner = await createSampleTeam();
    team.teammate = await team.owner.invite("member", { name: "Priya Raman" });
    await team.owner.requestOk("PATCH W/tasks/ASG-4", { assignee: team.teammate.membershipId });
    await addTask(team.owner, "Order the banners", { assignee: team.teammate.membershipId, priority: "urgent" });
  });

  test("today's work lists the member's Tasks, and other members' Tasks only as blockers", async () => {
    const response = await sendAndWaitForResponse(team.owner, "What should I work on today?");
    expect(response.kind).toBe("knowledge_answer");
    expect(response.content).toMatch(/Due now[\s\S]*ASG-1 /);
    expect(response.content).toMatch(/blocked by ASG-4 [^\n]*\(Priya Raman\)/);
    expect(response.content).not.toContain("banners");
    const { sources, status } = findPart(response, "knowledge_answer");
    expect(status).toBe("supported");
    expect(sources).toContainEqual(
      expect.objectContaining({ kind: "task", href: `/w/${team.owner.workspaceId}/tasks/ASG-1` }),
    );
  });

  test.each([
    ["hi, WHAT'S ON MY PLATE", "my_work", "ASG-1"],
    ["show my tasks", "my_work", "ASG-1"],
    ["what do I need to do today", "my_work", "ASG-1"],
    ["Summarize my projects", "project_list", "Website launch (ASG)"],
    ["What happened recently?", "activity_list", "ASG-4"],
    ["what's overdue", "task_list", "ASG-2"],
    ["Which tasks are blocked in Website launch?", "task_list", "ASG-3"],
    ["what is due today?", "task_list", "ASG-1"],
    ["what's in progress", "task_list", "ASG-1"],
    ["What is Priya working on?", "task_list", "banners"],
    ["list all tasks", "task_list", "banners"],
    ["Tell me which tasks are high priority", "task_list", "ASG-4"],
    ["show me the urgent tasks", "task_list", "banners"],
    ["What's in the backlog?", "task_list", "ASG-6"],
    ["What documents do we have?", "document_list", "Launch plan"],
    ["How many tasks are open?", "project_list", "open Tasks"],
    ["anything new?", "activity_list", "ASG-4"],
    ["Is the launch project ready?", "project_get", "open Tasks"],
    ["asg-2", "task_get", "sign-up form"],
    ["Explain ASG-3", "task_get", "Blocked by"],
    ["is ASG-3 blocked?", "task_get", "Blocked by"],
    ["what's the status of the pricing page task?", "task_get", "ASG-3"],
    ["Tell me about the website launch project", "project_get", "open Tasks"],
    ["Summarize ASG", "project_get", "open Tasks"],
    ["open the launch plan", "document_get", "Launch plan"],
    ["Could you search for typeface, please?", "search", "ASG-8"],
    ["find tasks about staging", "search", "ASG-7"],
    ["Clarify ASG-6", "task_clarify", "Onboarding requirements"],
  ])("%s", async (text, tool, expected) => {
    const response = await sendAndWaitForResponse(team.owner, text);
    expect(getToolNames(response).at(-1)).toBe(tool);
    expect(response.content).toContain(expected);
    expect(getMessageReceipts(response)).toEqual([]);
  });

  test("reminders, notes and history are accessible through natural-language commands", async () => {
    const member = await createSampleTeam();
    const getResponseText = async (text) => (await sendAndWaitForResponse(member, text)).content;
    await getResponseText("Can you remind me in 2 hours to stretch?");
    await getResponseText("Set a reminder for Friday 3pm to send the report");
    expect(await getResponseText("What reminders do I have?")).toMatch(/^(?=.*stretch)(?=.*send the report)/s);
    await getResponseText("Remember that I work part time");
    expect(await getResponseText("What do you remember about me?")).toContain("I work part time");
    expect(await getResponseText("Did we talk about stretch?")).toContain("earlier messages");
    await getResponseText("ASG-2");
    expect(await getResponseText("What did we discuss about screens?")).toMatch(/: ASG-2 Fix the sign-up form/);
  });

  test("every suggested example works without a model", async () => {
    const member = await createSampleTeam();
    for (const example of findPart(await sendAndWaitForResponse(member, "Write a haiku"), "suggestions").suggestions) {
      const response = await sendAndWaitForResponse(member, example);
      expect(response.state, example).toBe("final");
      expect(response.content, example).not.toContain("No model is connected");
    }
  });

  test("a search with no results has status none, and a private Project is excluded from other members' responses", async () => {
    const { id } = await team.owner.requestOk("POST W/projects", {
      name: "Acquisition",
      key: "ACQ",
      visibility: "private",
    });
    await team.owner.requestOk("POST W/tasks", { project_id: id, title: "Sign the zeppelin deal" });
    for (const text of ["search zeppelin", "ACQ-1", "Summarize my projects", "What happened recently?"]) {
      expect(JSON.stringify(await sendAndWaitForResponse(team.teammate, text))).not.toMatch(/deal|Acquisition/);
    }
    expect(findPart(await sendAndWaitForResponse(team.teammate, "search zeppelin"), "knowledge_answer")).toMatchObject({
      status: "none",
      sources: [],
    });
  });

  test("a long list is marked as truncated, and Markdown in titles is escaped", async () => {
    const member = await createSampleTeam();
    for (let index = 0; index < 12; index++)
      await addTask(member, `[x](https://a.example) <b>${index}`, { assignee: "me" });
    const response = await sendAndWaitForResponse(member, "my tasks");
    expect(response.content).toContain("more results");
    expect(response.content).toContain("\\[x\\](https://a.example) \\<b\\>");
    expect(findPart(response, "knowledge_answer").truncated).toBe(true);
  });
});
