// Fill a new site through Strapi's own services. Runs in the app's folder; the data comes as JSON on stdin.
const { createStrapi } = require("@strapi/strapi");

const data = JSON.parse(require("fs").readFileSync(0, "utf8"));

async function seed() {
  const app = await createStrapi().load();
  const roles = app.service("admin::role");
  const editor = await roles.findOne({ code: "strapi-editor" });
  await app.db.query("admin::permission").delete({
    where: { role: editor.id, action: "plugin::content-manager.explorer.delete", subject: "api::supplier.supplier" },
  });
  const account = (firstname, lastname, email, role) =>
    app.service("admin::user").create({
      firstname, lastname, email, password: data.password, isActive: true, registrationToken: null, roles: [role.id],
    });
  const owner = await account("Otto", "Lang", "otto@larder.example", await roles.getSuperAdmin());
  await account("Nina", "Vogel", data.user, editor);

  const ids = {};
  for (const [type, rows] of Object.entries(data.entries)) {
    for (const { published, category, supplier, ...row } of rows) {
      const links = type === "product" ? { category: ids[category], supplier: ids[supplier] } : {};
      const entry = await app.documents(`api::${type}.${type}`).create({
        data: { ...row, ...links, createdBy: owner.id, updatedBy: owner.id },
        status: published === "yes" ? "published" : "draft",
      });
      ids[row.name] = entry.documentId;
    }
  }
}

seed().then(
  () => process.exit(0),
  (error) => {
    console.error(error);
    process.exit(1);
  },
);
