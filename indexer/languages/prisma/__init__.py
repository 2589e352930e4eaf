"""The schema language of Prisma."""
