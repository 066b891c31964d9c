"""Who may use each route. A route that is missing here fails `test_every_route.py`.

A name covers all methods of its endpoint, unless one of them is listed apart, as `POST:name`.
"""

ADMINISTRATOR = {"administrator"}
INSTRUCTORS = ADMINISTRATOR | {"instructor"}
STAFF = INSTRUCTORS | {"assistant"}
# The attempt, the interview and the practice in the addresses are those of "student".
OWNER = {"student"}
COURSE = STAFF | OWNER | {"classmate"}
ACCOUNTS = STAFF | {"other instructor", "former instructor"}
SIGNED_IN = COURSE | ACCOUNTS | {"other student"}
EVERYONE = SIGNED_IN | {"visitor"}

# These open to a code, a token or a signature, and to no role without one.
BY_PROOF = """
    figures.show links.follow course_site.enrol course_site.enter course_site.new_tab
    lti.choose lti.connect lti.launch lti.launch_from_storage lti.login lti.register
""".split()  # noqa: SIM905

_RIGHTS = [
    (
        EVERYONE,
        """
        static health.check api_docs openapi.spec lti.jwks reading.read
        account.join account.sign_in account.sign_out account.choose_person
        practice.home practice.topic_map practice.next_question practice.history practice.fresh
        practice.variant practice.fixed_corner practice.fresh_corner practice.corner practice.corner_results
        embed.fresh embed.variant embed.fixed_corner embed.fresh_corner embed.corner embed.corner_results
        interview.index interview.start playground.neuron playground.hidden_layer
        """,
    ),
    (
        SIGNED_IN,
        """
        profile.show profile.create profile.add_course profile.claim_practice
        study.courses teach.courses.index
        api_courses.list_courses api_problem_sets.list_templates api_problem_sets.list_ready_sets
        api_tokens.list_tokens api_tokens.create_token
        """,
    ),
    (ACCOUNTS, "profile.update profile.change_password profile.create_token"),
    (INSTRUCTORS | {"other instructor"}, "POST:teach.courses.index api_courses.create_course"),
    (INSTRUCTORS | {"other instructor"}, "teach.library.index teach.library.add"),
    ({"instructor"}, "teach.library.edit teach.library.toml teach.library.remove"),
    # The token in the address is the instructor's, and only this student has a link.
    ({"instructor"}, "profile.revoke_token api_tokens.revoke_token"),
    (
        OWNER,
        """
        profile.reissue_link practice.revisit interview.question interview.answer interview.clock
        interview.report attempt.summary attempt.question attempt.answer attempt.clock attempt.hand_in
        """,
    ),
    (COURSE, "study.course study.problem_set"),
    (OWNER | STAFF, "api_attempts.show_progress api_attempts.show_attempt api_attempts.list_submissions"),
    (
        OWNER | INSTRUCTORS,
        """
        api_attempts.start_attempt api_attempts.save_draft api_attempts.submit_answers
        api_attempts.give_up api_attempts.hand_in
        """,
    ),
    (
        STAFF,
        """
        teach.courses.show teach.students.index teach.students.show
        teach.gradebook.show teach.gradebook.export teach.gradebook.for_lms
        teach.sets.show teach.sets.flagged teach.sets.history
        teach.questions.index teach.builder.preview teach.builder.toml teach.papers.show teach.papers.upload
        teach.attempts.show teach.attempts.override teach.attempts.grade teach.extensions.extend
        teach.attempts.accept_late
        teach.papers.report teach.papers.remove api_handouts.remove_paper_attempt
        teach.insights.show teach.insights.band teach.insights.finding
        api_courses.show_course api_staff.list_staff api_students.list_students api_students.show_student
        api_problem_sets.list_sets api_problem_sets.show_set api_problem_sets.export_set
        api_problem_sets.preview_set api_handouts.list_limitations api_handouts.upload_answer_sheet
        api_gradebook.show_gradebook api_gradebook.export_csv api_gradebook.export_xlsx
        api_results.list_attempts
        api_results.review_attempt api_results.override_mark api_extensions.set_extension
        api_results.set_grade
        api_results.preview_regrade api_results.list_changes api_insights.show_insights
        api_insights.list_flags
        """,
    ),
    (
        INSTRUCTORS,
        """
        teach.courses.settings teach.courses.open_joining teach.courses.close_joining teach.courses.delete
        teach.roster.upload teach.students.add teach.students.update teach.students.issue
        teach.students.reissue teach.students.withdraw teach.students.restore
        teach.students.merge teach.students.confirm_identity api_students.merge_student
        cards.mail_merge cards.show teach.privacy.export teach.privacy.erase
        teach.staff.index teach.staff.invite teach.staff.cancel teach.staff.change_role teach.staff.remove
        teach.builder.new teach.builder.settings teach.builder.copy teach.builder.publish
        teach.builder.discard teach.questions.gallery teach.questions.add teach.questions.add_pool
        teach.questions.edit teach.questions.move teach.questions.remove teach.papers.download
        teach.sets.reopen teach.extensions.extra_time api_problem_sets.reopen_set
        api_extensions.set_extra_time
        teach.sets.close teach.sets.release teach.sets.drop teach.sets.regrade teach.sets.delete
        teach.lms.show teach.lms.endpoint teach.webhooks.add_webhook teach.webhooks.edit_webhook
        teach.webhooks.remove_webhook teach.webhooks.rotate_secret
        teach.webhooks.test_webhook teach.lms.resend teach.lms.resend_failed teach.lms.dismiss_failed
        teach.webhooks.open_enrolment_hook
        teach.webhooks.close_enrolment_hook teach.lti.add_column teach.lti.assign_activity
        teach.lti.forget_activity teach.lti.send_grades
        teach.lti.sync_roster teach.jobs.show teach.jobs.retry teach.jobs.dismiss
        teach.jobs.file api_jobs.show_job api_jobs.download_file api_handouts.start_download
        api_courses.delete_course api_courses.update_course api_courses.open_joining api_courses.close_joining
        api_staff.change_role api_staff.remove_staff api_staff.invite api_staff.list_invitations
        api_staff.cancel_invitation
        api_rosters.import_roster api_students.add_student api_students.update_student
        api_students.list_links api_students.reissue_link api_students.export_student
        api_students.erase_student
        api_problem_sets.create_set api_problem_sets.import_set api_problem_sets.edit_set
        api_problem_sets.copy_set api_problem_sets.close_set api_problem_sets.release_marks
        api_problem_sets.delete_set api_results.drop_question api_results.regrade
        api_handouts.download_papers api_handouts.download_moodle api_handouts.download_qti
        api_webhooks.list_webhooks api_webhooks.add_webhook api_webhooks.change_webhook
        api_webhooks.remove_webhook api_webhooks.rotate_secret api_webhooks.send_test
        api_webhooks.list_deliveries api_webhooks.resend_delivery api_webhooks.resend_failed
        api_course_site.open_enrolment_hook api_course_site.close_enrolment_hook
        api_course_site.make_sign_in_link
        api_lti.show_link_to_lms api_lti.add_column api_lti.assign_activity api_lti.forget_activity
        api_lti.send_grades api_lti.sync_roster api_lti.pin_role api_lti.clear_or_keep_old_grades
        teach.lti.pin_role teach.lti.clear_or_keep_old_grades teach.terms.copy teach.terms.dates
        """,
    ),
    (
        ADMINISTRATOR,
        """
        administration.show administration.invite administration.cancel administration.recover
        administration.set_rights
        platforms.index platforms.edit platforms.invite platforms.remove platforms.rotate_key
        api_platforms.list_platforms api_platforms.register_platform api_platforms.change_platform
        api_platforms.remove_platform api_platforms.invite_platform api_platforms.rotate_key
        """,
    ),
]

RIGHTS = {name: allowed for allowed, names in _RIGHTS for name in names.split()}
