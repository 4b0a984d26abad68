export const getTask = (member, code) => member.requestOk(`GET W/tasks/${code}`);

export const getCommentBodies = async (member, taskCode) =>
  (await member.requestOk(`GET W/tasks/${taskCode}/comments`)).items.map(({ body }) => body);

/** Returns the fields that identify one version of a ChangeSet in a review or apply request. */
export const toChangeSetRef = ({ id, version, digest }) => ({ id, version, digest });

/** Creates a Project with the key ASG. The result's `createTask` adds a Task to it. */
export async function createLaunchProject(member, fields = {}) {
  const project = await member.requestOk("POST W/projects", { name: "Launch", key: "ASG", ...fields });
  return {
    ...project,
    createTask: (title, taskFields = {}) =>
      member.requestOk("POST W/tasks", { project_id: project.id, title, ...taskFields }),
  };
}
