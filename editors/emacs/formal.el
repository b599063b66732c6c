;;; formal.el --- Footprints of Lean theorems  -*- lexical-binding: t -*-

;; For lsp-mode, which lean4-mode uses.  Load this from your init file.

(with-eval-after-load 'lsp-mode
  (add-to-list 'lsp-language-id-configuration '("/inventory\\.toml\\'" . "toml"))
  (lsp-register-client
   (make-lsp-client
    :server-id 'formal
    :new-connection (lsp-stdio-connection '("formal" "lsp"))
    :activation-fn (lambda (file _mode) (string-match-p "\\(\\.lean\\|/inventory\\.toml\\)\\'" file))
    ;; An add-on runs beside Lean's own server.
    :add-on? t)))

(add-hook 'find-file-hook
          (lambda ()
            (when (string-suffix-p "/inventory.toml" buffer-file-name)
              (lsp-deferred))))
