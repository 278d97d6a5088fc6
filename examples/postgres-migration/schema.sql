create table if not exists migrations (ran_by name default current_user, ran_at timestamptz default now());
insert into migrations default values;
